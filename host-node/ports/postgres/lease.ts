import { randomUUID } from "node:crypto";
import { PATIENCE_MS, type PostgresDatabase, TIMEOUT_MS } from "./database.ts";
import { ensureSchema } from "./schema.ts";

const RENEWALS_PER_LEASE = 5;

/**
 * Tells the database that this process is alive, with one row for all the vaults that it holds. The lease decides only
 * when another may take over. What keeps a stale writer out is its claim, so no clock has to be right.
 */
export class Lease {
  readonly id: string = randomUUID();
  /** Resolves once the schema is there and the lease has begun. */
  readonly begun: Promise<void>;
  readonly #database: PostgresDatabase;
  readonly #ms: number;
  readonly #timer: NodeJS.Timeout;
  readonly #held = new Set<string>();
  /** Claims that were given up, until the database has heard so. */
  readonly #released = new Set<string>();
  #renewing: Promise<void>;
  #next?: Promise<void>;
  #isInForce = false;

  constructor(database: PostgresDatabase, ms: number) {
    this.#database = database;
    this.#ms = ms;
    this.begun = ensureSchema(database).then(() => database.persist(() => this.#renew(), PATIENCE_MS.brief));
    this.#renewing = this.begun.catch(() => {});
    this.#timer = setInterval(() => this.#renewSoon(), ms / RENEWALS_PER_LEASE).unref();
  }

  /** A lease ends with its last claim, and takes no more. */
  get hasEnded(): boolean {
    return this.#held.size === 0;
  }

  newClaim(): string {
    const claim = randomUUID();
    this.#held.add(claim);
    return claim;
  }

  /** Never rejects: if the database cannot be told now, a later renewal tells it, or the lease runs out. */
  release(claim: string): Promise<void> {
    if (this.#held.delete(claim)) this.#released.add(claim);
    if (this.hasEnded) clearInterval(this.#timer);
    return this.#renewSoon();
  }

  /** Renewals go one at a time, and all that wait share the next. */
  #renewSoon(): Promise<void> {
    this.#next ??= this.#renewing = this.#renewing.then(async () => {
      this.#next = undefined;
      if (this.#isInForce) await this.#database.persist(() => this.#renew(), PATIENCE_MS.brief).catch(() => {});
    });
    return this.#next;
  }

  async #renew(): Promise<void> {
    const released = [...this.#released];
    const ms = this.hasEnded ? 0 : this.#ms;
    const values = [this.id, ms, released];
    await this.#database.once({
      text: "CALL counterfoil.renew($1, $2, $3)",
      values,
      timeoutMs: Math.min(this.#ms / 2, TIMEOUT_MS),
    });
    this.#isInForce = ms > 0;
    for (const claim of released) this.#released.delete(claim);
  }
}
