import { utf8 } from "../../../host-shared/base/values/json.ts";
import { printable } from "../../../host-shared/base/values/printable.ts";
import { MIN_SECRET_BYTES } from "../../../host-shared/net/secrets/redactor.ts";
import { inBase64, replaceSpellings, type Spellings, spellingsOf } from "../../../host-shared/net/secrets/spellings.ts";
import { CONCEALED } from "../../../host-shared/net/services/concealing-service.ts";

const MAX_REMARK = 500;
/** Far enough past the cut that no secret which begins before it is missed. */
const SEARCHED = 100_000;

/** Takes a provider's or a server's secrets out of what it says. */
export class Concealer {
  readonly #inRemarks: Spellings[];
  readonly #inContent: Spellings[];

  constructor(secrets: string[]) {
    const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
    const long = longestFirst.filter((secret) => utf8(secret).length >= MIN_SECRET_BYTES);
    const spell = (text: string): Spellings => spellingsOf(text, [utf8], false);
    this.#inRemarks = [...longestFirst, ...longestFirst.flatMap(inBase64)].map(spell);
    this.#inContent = [...long, ...long.flatMap(inBase64)].map(spell);
  }

  /** An error, a reason or a proof, as one short line. */
  remark(said: string): string {
    const line = conceal(said.slice(0, SEARCHED), this.#inRemarks).replace(/\s+/g, " ").trim();
    return printable(line.length > MAX_REMARK ? `${line.slice(0, MAX_REMARK)}…` : line);
  }

  /** For what must be recorded whole or not at all. */
  finds(value: unknown): boolean {
    const text = JSON.stringify(value);
    return conceal(text, this.#inContent) !== text;
  }

  /** Every string and byte of a message. A short secret stays, since it turns up by chance. */
  content<Value>(value: Value): Value {
    return this.#within(value) as Value;
  }

  #within(value: unknown): unknown {
    if (typeof value === "string") return conceal(value.toWellFormed(), this.#inContent);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.#within(item));
    if (!(value instanceof Uint8Array)) {
      return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, this.#within(member)]));
    }
    const text = Buffer.from(value.buffer, value.byteOffset, value.length).toString("latin1");
    const concealed = conceal(text, this.#inContent);
    return concealed === text ? value : Buffer.from(concealed, "latin1");
  }
}

const conceal = (text: string, secrets: Spellings[]): string =>
  secrets.reduce((said, secret) => replaceSpellings(said, secret, CONCEALED), text);
