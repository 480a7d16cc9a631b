// The first half: an agent buys something, with only the calls that an MCP client would make.

import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { decodeJson } from "../../../host-shared/base/values/json.ts";
import type { RequestDetail } from "../../../host-shared/base/values/sealed-request.ts";
import type { ChangeDetail } from "../../../host-shared/runtime/pipeline/approvals.ts";
import type { Step, Vault } from "../../../host-shared/vault/api.ts";
import { estimator, type TextObservation } from "../../../host-shared/web/observe/index.ts";
import type { Shop } from "./shop.ts";
import { cataloguePage } from "./shop-pages.ts";
import { ensure, kilobytes, type Stage } from "./stage.ts";

const AGENT = { actor: "shopper" };
const ITEM = "Nordic copper kettle";
const BUDGET = 100;
export const QUANTITY = 2;

const linesOf = ({ text }: TextObservation): string[] => text.split("\n");

export class ShoppingAgent {
  /** The step in which the order was placed. */
  orderStep = 0;
  readonly #vault: Vault;
  readonly #shop: Shop;
  readonly #origin: string;
  #seen: TextObservation = { state: "", text: "" };

  constructor(vault: Vault, shop: Shop, origin: string) {
    this.#vault = vault;
    this.#shop = shop;
    this.#origin = origin;
  }

  async logIn(): Promise<Stage> {
    const [origin, { email, password }] = [this.#origin, this.#shop.account];
    await this.#vault.allow(origin);
    await this.#vault.allow(origin, { submit: true, path: "/login" });
    await this.#vault.run("secret.set", { name: "shop", origin, value: password });

    this.#see(await this.#vault.run("web.open", { url: `${origin}/catalogue` }, AGENT));
    const bySecret = { do: "fill", name: "Password", secret: "shop" };
    const actions = [{ do: "fill", name: "Email", value: email }, bySecret, { do: "submit", name: "Sign in" }];
    await this.#act(actions, { budget: BUDGET });
    ensure(this.#seen.text.includes("page: Catalogue"), "the login would lead to the catalogue");
    const summary = "The agent names a stored secret, and never sees the password.";
    return { name: "Log in", summary, output: [JSON.stringify(bySecret)], facts: { origin, secret: bySecret.secret } };
  }

  async find(): Promise<Stage> {
    const { products } = this.#shop;
    ensure(!this.#seen.text.includes(ITEM), "the item would be far down the page");
    this.#see(await this.#vault.run("web.observe", { goal: ITEM.toLowerCase(), budget: BUDGET }, AGENT));
    const [tokens, pageBytes] = [Math.ceil(estimator.count(this.#seen.text)), cataloguePage(products).length];
    const output = linesOf(this.#seen).filter((line) => line.includes(ITEM));
    ensure(output.length === 1 && tokens <= BUDGET, `the item would be shown within ${BUDGET} tokens`);
    const summary = `It picks 1 item out of ${products.length}, reading a ${kilobytes(pageBytes)} page in about ${tokens} tokens.`;
    return { name: "Find", summary, output, facts: { items: products.length, pageBytes, tokens, budget: BUDGET } };
  }

  async order(): Promise<Stage> {
    await this.#act([{ do: "follow", name: ITEM }]);
    const actions = [
      { do: "fill", name: "Quantity", value: String(QUANTITY) },
      { do: "check", name: "Gift wrap" },
      { do: "submit", name: "Place order" },
    ];
    const refusal = await this.#act(actions).catch((error: unknown) => error);
    if (refusal !== undefined && !(refusal instanceof CounterfoilError && refusal.code === "approval_required"))
      throw refusal;
    const [approval] = this.#vault.approvals();
    ensure(approval && this.#shop.orders.length === 0, "the order would wait for approval");

    const { change } = decodeJson<ChangeDetail>(await this.#vault.blob(approval.change.detail));
    const { changes } = change as RequestDetail;
    await this.#vault.approve(approval.id, { reason: "It is within the budget" });
    const step = await this.#vault.resume(approval.id, AGENT);
    this.#see(step);
    this.orderStep = step.receipt.sequence;

    const expected = [{ item: ITEM, quantity: QUANTITY, gift: true }];
    ensure(JSON.stringify(this.#shop.orders) === JSON.stringify(expected), "the shop would get that order, once");
    const output = [
      approval.change.summary,
      changes.map(({ label, from, to }) => `${label}: ${from} -> ${to}`).join(", "),
    ];
    const summary = "Its form waits for the operator's approval, and is then sent once.";
    return { name: "Submit", summary, output, facts: { approval: approval.id, changes, orders: this.#shop.orders } };
  }

  diff(): Stage {
    const output = linesOf(this.#seen).filter((line) => /^[+~] /.test(line));
    ensure(
      output.some((line) => line.includes("is placed")),
      "the reply would be a diff with the shop's message",
    );
    const tokens = Math.ceil(estimator.count(this.#seen.text));
    return {
      name: "Diff",
      summary: `The reply is only what changed on the page, in about ${tokens} tokens.`,
      output,
      facts: { tokens },
    };
  }

  async takeNote(): Promise<Stage> {
    const text = /Order \d+ .*/.exec(this.#seen.text)?.[0];
    const { receipt } = await this.#vault.run("notes.add", { text }, AGENT);
    const { result } = await this.#vault.run<{ notes: { text: string }[] }>("notes.list", {}, AGENT);
    ensure(text && result.notes[0]?.text === text, "the notes dApp would keep the note");
    const { sequence, capabilitiesUsed, receiptHash } = receipt;
    const summary = "It keeps a note through a sandboxed dApp, and gets a receipt.";
    const output = [`step ${sequence}, receipt ${receiptHash.slice(0, 8)}…, used ${capabilitiesUsed.join(", ")}`];
    return { name: "dApp", summary, output, facts: { step: sequence, receiptHash, capabilitiesUsed, note: text } };
  }

  async #act(actions: object[], view: object = {}): Promise<void> {
    this.#see(await this.#vault.run("web.act", { state: this.#seen.state, actions, ...view }, AGENT));
  }

  #see({ result }: Step): void {
    this.#seen = result as TextObservation;
  }
}
