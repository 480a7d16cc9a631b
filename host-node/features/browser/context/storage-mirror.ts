// Keeps pages' localStorage in the session's jar, since many apps keep their login there.

import { kindOfParameter } from "../../../../host-shared/net/secrets/classify.ts";
import { swapInBody } from "../../../../host-shared/net/secrets/swap.ts";
import type { HopContext } from "../../../../host-shared/net/wire/hop.ts";
import type { ScratchPages } from "./scratch-page.ts";

export const STORAGE_EVENTS = ["ItemAdded", "ItemUpdated", "ItemRemoved", "ItemsCleared"].map(
  (name) => `DOMStorage.domStorage${name}`,
);

/** With no `newValue` the item was removed, and with no `key` all were. */
export type StorageEvent = {
  storageId: { securityOrigin?: string; storageKey?: string; isLocalStorage: boolean };
  key?: string;
  newValue?: string;
};

type Keepers = Pick<HopContext, "jar" | "keyring">;

export class StorageMirror {
  readonly #pages: ScratchPages;
  /** By origin, the jar's items that the browser has been given. An import replaces them with another map. */
  readonly #given = new Map<string, { items: ReadonlyMap<string, string>; done: Promise<void> }>();

  constructor(pages: ScratchPages) {
    this.#pages = pages;
  }

  /** Resolves once the browser has what the jar holds for that origin. */
  async restore(origin: string, keepers: Keepers): Promise<void> {
    const items = keepers.jar.storageOf(origin);
    if (this.#given.get(origin)?.items !== items) {
      for (const [key, value] of items) noticeTokens(keepers, origin, key, value);
      const script = `for (const item of ${JSON.stringify([...items])}) localStorage.setItem(...item)`;
      this.#given.set(origin, { items, done: items.size > 0 ? this.#pages.run(origin, script) : Promise.resolve() });
    }
    await this.#given.get(origin)?.done.catch(() => {});
  }

  note(
    { storageId: { securityOrigin, storageKey = "", isLocalStorage }, key, newValue }: StorageEvent,
    keepers: Keepers,
  ): void {
    const origin = URL.parse(securityOrigin || storageKey)?.origin ?? "";
    if (key !== undefined && newValue !== undefined) noticeTokens(keepers, origin, key, newValue);
    // A third party's frame has storage apart from that origin's own, under a key that names the top site too.
    if (isLocalStorage && this.#given.has(origin) && !storageKey.includes("^"))
      keepers.jar.store(origin, key, newValue);
  }
}

/** Has an item that is a token, or the tokens in an item that is JSON, kept out of replies and the record. */
function noticeTokens({ keyring }: Keepers, origin: string, key: string, value: string): void {
  if (/^[[{]/.test(value)) {
    swapInBody(value, (text, escaping) => keyring.notice("token", { text, origin, escaping })?.text ?? text);
  } else if (kindOfParameter(key, value)) {
    keyring.notice("token", { text: value.replace(/^"(.*)"$/, "$1"), origin });
  }
}
