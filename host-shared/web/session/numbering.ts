// State ids and refs never come to mean something else, so their numbers are handed out once in a vault's life.

import type { PrivateStore } from "../../base/ports.ts";

const STORED_AS = "web-numbers";

/** The next of each. A session lasts from its first page until it is dropped or the vault closes. */
type Counters = { session: number; ref: number };

/** In the store, the sessions' counter has the key `life`. */
const encode = ({ session, ref }: Counters): string => JSON.stringify({ life: session, ref });

/** How far the stored counters run ahead. A crash skips at most this many, and a clean close none. */
const HEADROOM: Counters = { session: 12, ref: 4000 };

/** Where a step gets its numbers: from the vault's counters when it is live, and from its trace when it is checked. */
export interface Numbering {
  newSession(): number;
  /** The first of a run of refs. The run ends before anything is awaited, so it is unbroken. */
  startRefs(): number;
  endRefs(next: number): void;
  /** Whether another session was given this ref. */
  isForeign(ref: number): boolean;
}

export class StoredCounters {
  readonly next: Counters;
  readonly #store: PrivateStore;
  #durable: Counters;
  #saving: Promise<void> | undefined;

  static async load(store: PrivateStore): Promise<StoredCounters> {
    const stored = await store.get(STORED_AS);
    const { life: session, ref } = stored ? JSON.parse(stored) : { life: 0, ref: 1 };
    return new StoredCounters(store, { session, ref });
  }

  private constructor(store: PrivateStore, stored: Counters) {
    this.#store = store;
    this.#durable = stored;
    this.next = { ...stored };
  }

  /** Moves the stored counters on before they are reached, so that a step seldom waits for the disk. */
  keepAhead(): void {
    if (!this.#isCovered(0.5)) this.#save().catch(() => {}); // `secure` tries again, and reports it
  }

  /** Resolves once no number handed out so far can be handed out again. */
  async secure(): Promise<void> {
    while (!this.#isCovered(0)) await this.#save();
  }

  async close(): Promise<void> {
    await this.#saving;
    if (this.#durable.ref !== this.next.ref) await this.#store.set(STORED_AS, encode(this.next));
  }

  #isCovered(share: number): boolean {
    const { session, ref } = this.next;
    return (
      session + HEADROOM.session * share <= this.#durable.session && ref + HEADROOM.ref * share <= this.#durable.ref
    );
  }

  #save(): Promise<void> {
    const ahead = { session: this.next.session + HEADROOM.session, ref: this.next.ref + HEADROOM.ref };
    this.#saving ??= this.#store
      .set(STORED_AS, encode(ahead))
      .then(() => {
        this.#durable = ahead;
      })
      .finally(() => {
        this.#saving = undefined;
      });
    return this.#saving;
  }
}

/** A session's name, which starts its state ids: a, b, ... z, aa, ab. Letters cost fewer tokens than digits. */
export function nameOfSession(session: number): string {
  const letter = String.fromCharCode(97 + (session % 26));
  return session < 26 ? letter : nameOfSession(Math.floor(session / 26) - 1) + letter;
}
