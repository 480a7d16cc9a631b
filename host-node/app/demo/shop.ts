// A small shop on loopback, with a real login: a session cookie, and an anti-forgery token on each form.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { createCatalogue, dollars, type Product } from "./catalogue.ts";
import { cataloguePage, itemPage, loginPage } from "./shop-pages.ts";

export type Order = { item: string; quantity: number; gift: boolean };

type Session = { token: string; isSignedIn: boolean; message?: string };
type Reply = { status: number; html?: string; headers?: Record<string, string> };

const FIRST_ORDER = 1001;
const random = (): string => randomBytes(12).toString("hex");
const redirect = (location: string): Reply => ({ status: 303, headers: { location } });

export class Shop {
  readonly account = { email: "buyer@example.org", password: random() };
  readonly products: Product[] = createCatalogue();
  readonly orders: Order[] = [];
  readonly #sessions = new Map<string, Session>();
  readonly #server = createServer(async (request, response) => {
    const { status, html, headers } = this.#answer(request, new URLSearchParams(await text(request).catch(() => "")));
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(html);
  });

  /** Resolves to its origin. */
  async start(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop(): Promise<void> {
    return new Promise((resolve) => this.#server.close(() => resolve()).closeAllConnections());
  }

  #answer({ method, url = "/", headers }: IncomingMessage, form: URLSearchParams): Reply {
    const session = this.#sessions.get(/\bsession=(\w+)/.exec(headers.cookie ?? "")?.[1] ?? "");
    if (method === "POST" && (!session || form.get("csrf_token") !== session.token)) return { status: 403 };
    if (url === "/login") return method === "POST" ? this.#signIn(form) : this.#offerLogin();
    if (!session?.isSignedIn) return redirect("/login");
    if (url === "/catalogue") return { status: 200, html: cataloguePage(this.products) };

    const product = this.products.find(({ id }) => url === `/items/${id}`);
    if (!product) return { status: 404 };
    if (method === "POST") return this.#order(product, form, session);
    const html = itemPage(product, session.token, session.message);
    session.message = undefined;
    return { status: 200, html };
  }

  #openSession(isSignedIn: boolean): { token: string; headers: Reply["headers"] } {
    const [id, token] = [random(), random()];
    this.#sessions.set(id, { token, isSignedIn });
    return { token, headers: { "set-cookie": `session=${id}; Path=/; HttpOnly; SameSite=Lax` } };
  }

  #offerLogin(): Reply {
    const { token, headers } = this.#openSession(false);
    return { status: 200, html: loginPage(token), headers };
  }

  #signIn(form: URLSearchParams): Reply {
    const { email, password } = this.account;
    if (form.get("email") !== email || form.get("password") !== password) return { status: 401 };
    return { status: 303, headers: { ...this.#openSession(true).headers, location: "/catalogue" } };
  }

  #order(product: Product, form: URLSearchParams, session: Session): Reply {
    const quantity = Number(form.get("quantity"));
    if (!Number.isInteger(quantity) || quantity < 1 || quantity > product.stock) return { status: 422 };
    product.stock -= quantity;
    const number = FIRST_ORDER + this.orders.length;
    this.orders.push({ item: product.name, quantity, gift: form.has("gift") });
    session.message = `Order ${number} is placed, for ${dollars(quantity * product.cents)}.`;
    return redirect(`/items/${product.id}`);
  }
}
