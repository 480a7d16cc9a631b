// Whether a step saw, sent or got back a text. Bytes are looked at first, so that most entries are never parsed.

import { BoundedMap } from "../../base/bounded-map.ts";
import { blobsNamedBy, codeNamedBy } from "../../base/log-entries.ts";
import type { History } from "../../base/ports.ts";
import type { Entry } from "../../base/values/entry.ts";
import { type Hash, isHash } from "../../base/values/json.ts";
import { isSystemWrite } from "../../runtime/kernel/state.ts";

/** An entry that names blobs has one of these members. */
export const NAMES_BLOBS = '"(?:answer|detail)":"';
const REMEMBERED_BLOBS = 4096;

const decoder = new TextDecoder();
export const looseText = (bytes: Uint8Array): string => decoder.decode(bytes);

export const literal = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
const eitherForm = (word: string): string =>
  `(?:${[...new Set([word, word.normalize("NFC"), word.normalize("NFD")])].map(literal).join("|")})`;

/** Case does not matter, and any run of spaces or line breaks is one space. */
export class TextSearch {
  /** Passes every entry's JSON that could match, in itself or in its blobs. */
  readonly sieve: RegExp;
  readonly #history: History;
  readonly #whole: RegExp;
  /** The longest part that JSON writes as it is. */
  readonly #part: RegExp;
  readonly #blobs = new BoundedMap<Promise<boolean>>(REMEMBERED_BLOBS);

  constructor(history: History, text: string) {
    const longest = text.split(/[\s"\\\p{Cc}]/u).reduce((best, part) => (part.length > best.length ? part : best));
    // Only letters beyond the first 65,536 need the slower Unicode mode.
    const flags = /[\u{10000}-\u{10ffff}]/u.test(text) ? "iu" : "i";
    this.#history = history;
    this.#whole = new RegExp(text.trim().split(/\s+/).map(eitherForm).join("\\s+"), flags);
    this.#part = new RegExp(eitherForm(longest), flags);
    this.sieve = new RegExp(`${eitherForm(longest)}|${NAMES_BLOBS}`, flags);
  }

  async matches(entry: Entry): Promise<boolean> {
    const { receipt, input, outcome } = entry;
    const own = [
      input.payload,
      input.effects.map(({ request }) => request),
      "error" in outcome ? [outcome.error.code, outcome.error.data] : outcome.result,
      outcome.writes.flatMap((write) => (isSystemWrite(write) ? [] : write.value)),
    ];
    // A dApp's keys are its user's data, and the host's own are not.
    if (this.#holds(own, receipt.dappId !== null)) return true;
    for (const hash of blobsNamedBy(entry)) {
      if (hash === codeNamedBy(entry)) continue;
      const isBody = input.effects.some(({ blobs }) => blobs.includes(hash));
      const found = this.#blobs.get(hash) ?? this.#isInBlob(hash, isBody);
      this.#blobs.set(hash, found);
      if (await found) return true;
    }
    return false;
  }

  async #isInBlob(hash: Hash, isBody: boolean): Promise<boolean> {
    const bytes = await this.#history.blob(hash);
    const text = bytes && looseText(bytes);
    if (!text || !this.#part.test(text)) return false;
    try {
      return this.#holds(JSON.parse(text), isBody);
    } catch {
      return this.#whole.test(text);
    }
  }

  /** A hash counts only whole, or every short number would be found in one. */
  #holds(root: unknown, withKeys: boolean): boolean {
    for (const waiting = [root]; waiting.length > 0; ) {
      const value = waiting.pop();
      if (typeof value === "string" || typeof value === "number") {
        const found = this.#whole.exec(String(value));
        if (found && (!isHash(value) || found[0] === value)) return true;
      } else if (typeof value === "object" && value !== null) {
        if (withKeys && !Array.isArray(value) && Object.keys(value).some((key) => this.#whole.test(key))) return true;
        for (const member of Object.values(value)) waiting.push(member);
      }
    }
    return false;
  }
}
