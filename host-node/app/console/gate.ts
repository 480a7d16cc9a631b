import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";

const TOKEN_LIFE_MS = 10 * 60_000;

/** A request that goes no further, with its HTTP status. */
export const refusal = (status: number, code: string, message: string): CounterfoilError =>
  new CounterfoilError(code, message, { data: { status } });

const newSecret = (): string => randomBytes(32).toString("base64url");
const digest = (text: string): Buffer => hash("sha256", text, "buffer");
const isSame = (given: unknown, secret: string): boolean =>
  typeof given === "string" && timingSafeEqual(digest(given), digest(secret));

/** Decides who is served. The credential travels in a header, since a cookie would go to every port of the host. */
export class Gate {
  readonly token: string = newSecret();
  readonly #credential = newSecret();
  readonly #origin: URL;
  #tokenExpires = Date.now() + TOKEN_LIFE_MS;

  constructor(origin: string) {
    this.#origin = new URL(origin);
  }

  /** Host stops a name that was rebound to this address. Origin stops other pages, and only a GET may lack it. */
  checkSource(method: string | undefined, { host, origin }: IncomingHttpHeaders): void {
    const own = this.#origin;
    if (host !== own.host || (origin === undefined ? method !== "GET" : origin !== own.origin)) {
      throw refusal(403, "permission_required", `The console answers only its own page, at ${own.origin}.`);
    }
  }

  exchange(token: unknown): string {
    if (!isSame(token, this.token) || Date.now() >= this.#tokenExpires) {
      throw refusal(401, "session_required", "This link is wrong, has been used, or is over ten minutes old.");
    }
    this.#tokenExpires = 0;
    return this.#credential;
  }

  checkSession({ authorization }: IncomingHttpHeaders): void {
    if (!isSame(authorization, `Bearer ${this.#credential}`)) {
      throw refusal(401, "session_required", "This tab was not opened with the console's link.");
    }
  }
}
