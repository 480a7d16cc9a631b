import { setTimeout as sleep } from "node:timers/promises";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { Queues } from "../../../host-shared/runtime/pipeline/queues.ts";

/** As much of a `pg` Pool as the store uses. */
export interface PostgresPool {
  query(config: { text: string; values?: unknown[] }): Promise<unknown>;
  on(event: "error", listener: (error: Error) => void): unknown;
  readonly ending?: boolean;
}

/** Every column that is read is text, so that no type parser or result format of the embedder's can change it. */
export type SqlRow = string[];
export type Statement = { text: string; values?: unknown[]; timeoutMs?: number };

/** How long a statement is tried again: long enough for a restart or a failover, or briefly, as when a caller waits to open. */
export const PATIENCE_MS = { held: 30_000, brief: 2000 };
export const TIMEOUT_MS = 10_000;

/** The slowest that a write may travel before its connection is given up. */
const BYTES_PER_MS = 1000;
export const timeoutFor = (sent: Uint8Array): number => TIMEOUT_MS + Math.ceil(sent.length / BYTES_PER_MS);

const LONGEST_PAUSE_MS = 500;
/** A thousand vaults opening at once must not fill the pool's queue, where the lease's renewal would wait behind them. */
const READS_AT_ONCE = 4;
const AS_TEXT = { getTypeParser: () => String };
/** SQLSTATEs: a lost connection, a conflict, too many connections, a lock wait, a shutdown or cancel, and a standby. */
const PASSING = /^(08|40|53300|55P03|57|25006)/;

/** The embedder's pool. Each statement is a whole transaction that can be sent twice, and no connection is kept. */
export class PostgresDatabase {
  readonly #pool: PostgresPool;
  readonly #lanes = new Queues();
  #reads = 0;

  constructor(pool: PostgresPool) {
    this.#pool = pool;
    // pg reports a dropped idle connection here, having already discarded it. Unheard, that would end the process.
    pool.on("error", () => {});
  }

  /** The rows of the last command in the statement. */
  async once({ text, values, timeoutMs = TIMEOUT_MS }: Statement): Promise<SqlRow[]> {
    const config = { text, values, rowMode: "array", types: AS_TEXT, query_timeout: timeoutMs };
    const results = [await this.#pool.query(config)].flat() as { rows: SqlRow[] }[];
    return results.at(-1)?.rows ?? [];
  }

  /** For all but commits and renewals, which have connections to spare because of this. */
  queued(statement: Statement, patienceMs: number = PATIENCE_MS.held): Promise<SqlRow[]> {
    const inLane = () => this.#lanes.inTurn(String(this.#reads++ % READS_AT_ONCE), () => this.once(statement));
    return this.persist(inLane, patienceMs);
  }

  /** Tries again while the failure may pass, and then rejects with `vault_unavailable`. */
  async persist<Value>(attempt: () => Promise<Value>, patienceMs: number): Promise<Value> {
    let deadline: number | undefined;
    for (let pauseMs = 5; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      try {
        return await attempt();
      } catch (cause) {
        const { severity, code = "", message } = cause as Error & { severity?: string; code?: string };
        const retryable = severity ? PASSING.test(code) : !this.#pool.ending;
        deadline ??= performance.now() + patienceMs;
        if (!retryable || performance.now() > deadline) {
          const words = `PostgreSQL ${severity ? "refused" : "cannot be reached"}: ${message || code}.`;
          throw new CounterfoilError("vault_unavailable", words, { cause, retryable });
        }
      }
      await sleep(pauseMs);
    }
  }
}
