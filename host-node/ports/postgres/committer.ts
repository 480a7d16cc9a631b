import type { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { byteaArray } from "./bytea-array.ts";
import { PATIENCE_MS, type PostgresDatabase, type Statement, timeoutFor } from "./database.ts";

/** A row to write or remove. An entry's name is its sequence. */
export type RowChange = {
  kind: "entry" | "blob" | "no-blob" | "private" | "no-private";
  name: string | number;
  body?: Uint8Array;
};

/** One vault's changes, which land together or not at all. `length` is the log's once they have. */
export type Turn = { claim: string; number: number; length: number; changes: RowChange[] };

type Waiting = { turn: Turn; bytes: number; resolve(accepted: boolean): void; reject(error: unknown): void };

const COMMITS_AT_ONCE = 3;
const BATCH_BYTES = 4 << 20;
const NOTHING = new Uint8Array();

export const sizeOf = (changes: RowChange[]): number =>
  changes.reduce((size, { body }) => size + (body?.length ?? 0), 0);

/** Takes from a queue what fits in one statement, and at least one. */
export function takeBatch<Item extends { bytes: number }>(queue: Item[]): Item[] {
  let bytes = 0;
  const over = queue.findIndex((item) => {
    bytes += item.bytes;
    return bytes > BATCH_BYTES;
  });
  return queue.splice(0, over < 0 ? queue.length : Math.max(over, 1));
}

/** Commits for all the vaults of a pool. Turns that wait share one round trip, and one flush of the server's log. */
export class Committer {
  readonly #database: PostgresDatabase;
  readonly #waiting: Waiting[] = [];
  #underWay = 0;

  constructor(database: PostgresDatabase) {
    this.#database = database;
  }

  /** Resolves to true once the turn is durable, and to false if the claim no longer stands. */
  commit(turn: Turn): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ turn, bytes: sizeOf(turn.changes), resolve, reject });
      if (this.#underWay < COMMITS_AT_ONCE) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#underWay++;
    while (this.#waiting.length > 0) await this.#send(takeBatch(this.#waiting));
    this.#underWay--;
  }

  async #send(batch: Waiting[]): Promise<void> {
    try {
      const statement = statementOf(batch.map(({ turn }) => turn));
      const [[ids = ""] = []] = await this.#database.persist(() => this.#database.once(statement), PATIENCE_MS.held);
      const accepted = ids.split(",");
      for (const [place, { resolve }] of batch.entries()) resolve(Boolean(accepted[place]));
    } catch (error) {
      // What the server refuses of one vault must not fail its neighbours.
      const mayBeOnes = batch.length > 1 && !(error as CounterfoilError).retryable;
      for (const waiting of batch) mayBeOnes ? await this.#send([waiting]) : waiting.reject(error);
    }
  }
}

function statementOf(turns: Turn[]): Statement {
  const changes = turns.flatMap((turn) => turn.changes);
  const bodies = byteaArray(changes.map(({ body = NOTHING }) => body));
  const values = [
    turns.map(({ claim }) => claim),
    turns.map(({ number }) => number),
    turns.map(({ length }) => length),
    turns.flatMap(({ changes }, index) => changes.map(() => index + 1)),
    changes.map(({ kind }) => kind),
    changes.map(({ name }) => name),
    bodies,
  ];
  const text = "CALL counterfoil.write($1, $2, $3, $4, $5, $6, $7, NULL)";
  return { text, values, timeoutMs: timeoutFor(bodies) };
}
