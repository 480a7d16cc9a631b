// State ids and refs never come to mean something else, so their numbers are handed out once in a vault's life.

import type { PrivateStore } from "../../base/ports.ts";

const STORED_AS = "web-numbers";

/** The next of each. A life is one session, from its first page until it is dropped or the vault closes. */
type Counters = { life: number; ref: number };

/** How far the stored counters run ahead. A crash skips at most this many, and a clean close none. */
const HEADROOM: Counters = { life: 12, ref: 4000 };

/** Where a step gets its numbers: from the vault's counters when it is live, and from its trace when it is checked. */
export interface Numbering {
  newLife(): number;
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
    return new StoredCounters(store, stored ? JSON.parse(stored) : { life: 0, ref: 1 });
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
    if (this.#durable.ref !== this.next.ref) await this.#store.set(STORED_AS, JSON.stringify(this.next));
  }

  #isCovered(share: number): boolean {
    const { life, ref } = this.next;
    return life + HEADROOM.life * share <= this.#durable.life && ref + HEADROOM.ref * share <= this.#durable.ref;
  }

  #save(): Promise<void> {
    const ahead = { life: this.next.life + HEADROOM.life, ref: this.next.ref + HEADROOM.ref };
    this.#saving ??= this.#store
      .set(STORED_AS, JSON.stringify(ahead))
      .then(() => {
        this.#durable = ahead;
      })
      .finally(() => {
        this.#saving = undefined;
      });
    return this.#saving;
  }
}

/** A life's name, which starts its state ids: a, b, ... z, aa, ab. Letters cost fewer tokens than digits. */
export function nameOfSession(life: number): string {
  const letter = String.fromCharCode(97 + (life % 26));
  return life < 26 ? letter : nameOfSession(Math.floor(life / 26) - 1) + letter;
}
