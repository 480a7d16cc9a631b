import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { SavedState } from "../../../host-shared/base/ports.ts";
import type { Bytes, Hash } from "../../../host-shared/base/values/json.ts";
import type { PostgresDatabase, SqlRow } from "./database.ts";

/** Many readers want one entry, so pages start small. */
const PAGE_ROWS = { first: 16, most: 1024 };
const PAGE_BYTES = 4 << 20;
/** pg makes a string of each value, and strings have a limit. */
const PIECE_BYTES = 16 << 20;

const PAGE = `
SELECT sequence::text, encode(entry, 'base64') FROM (
  SELECT sequence, entry, sum(length(entry)) OVER (ORDER BY sequence) - length(entry) AS before
  FROM counterfoil.log WHERE vault = $1 AND sequence >= $2 AND sequence < $3
) AS page WHERE before < ${PAGE_BYTES} ORDER BY page.sequence`;

const piece = (column: string): string => `encode(substr(${column}, $1, ${PIECE_BYTES}), 'base64')`;
const BLOB = `SELECT ${piece("body")} FROM counterfoil.blobs WHERE vault = $2 AND hash = $3`;
const SNAPSHOT = `SELECT ${piece("trees")}, sequence::text FROM counterfoil.snapshots WHERE vault = $2`;

const decode = (base64 = ""): Bytes => Buffer.from(base64, "base64");

/** Reads one vault's rows. */
export class VaultRows {
  readonly #database: PostgresDatabase;
  readonly #id: number;

  constructor(database: PostgresDatabase, id: number) {
    this.#database = database;
    this.#id = id;
  }

  /** The entries from `from` up to `end`, in batches. After the good ones, a missing one throws `log_damaged`. */
  async *entries(from: number, end: number): AsyncGenerator<Bytes[]> {
    for (let next = from, wanted = PAGE_ROWS.first; next < end; wanted = Math.min(4 * wanted, PAGE_ROWS.most)) {
      const rows = await this.#select(PAGE, this.#id, next, Math.min(next + wanted, end));
      const unbroken = rows.filter(([sequence], index) => Number(sequence) === next + index);
      if (unbroken.length === 0) {
        const message = `Step ${next} is missing from counterfoil.log. Restore it from a backup.`;
        throw new CounterfoilError("log_damaged", message, { data: { message } });
      }
      yield unbroken.map(([, entry]) => decode(entry));
      next += unbroken.length;
    }
  }

  async entry(sequence: number): Promise<Bytes | undefined> {
    const [row] = await this.#select(PAGE, this.#id, sequence, sequence + 1);
    return row && decode(row[1]);
  }

  async hasEntry(sequence: string | number, bytes: Uint8Array): Promise<boolean> {
    const text = "SELECT FROM counterfoil.log WHERE vault = $1 AND sequence = $2 AND entry = $3";
    return (await this.#select(text, this.#id, sequence, bytes)).length > 0;
  }

  async blob(hash: Hash): Promise<Bytes | undefined> {
    return (await this.#whole(BLOB, this.#id, hash))?.bytes;
  }

  async countBlobs(hashes: Hash[]): Promise<number> {
    const text = "SELECT count(*)::text FROM counterfoil.blobs WHERE vault = $1 AND hash = ANY ($2)";
    return Number((await this.#select(text, this.#id, hashes))[0]?.[0]);
  }

  async snapshot(): Promise<SavedState | undefined> {
    const found = await this.#whole(SNAPSHOT, this.#id);
    return found && { sequence: Number(found.row[1]), trees: found.bytes };
  }

  async encrypted(name: string): Promise<Bytes | undefined> {
    const text = `SELECT ${piece("sealed")} FROM counterfoil.private WHERE vault = $2 AND name = $3`;
    return (await this.#whole(text, this.#id, name))?.bytes;
  }

  /** Joins the pieces of a row's first column. */
  async #whole(text: string, ...values: unknown[]): Promise<{ bytes: Bytes; row: SqlRow } | undefined> {
    for (const pieces: Bytes[] = []; ; ) {
      const [row] = await this.#select(text, 1 + pieces.length * PIECE_BYTES, ...values);
      if (!row) return undefined;
      const bytes = decode(row[0]);
      pieces.push(bytes);
      if (bytes.length < PIECE_BYTES) return { bytes: Buffer.concat(pieces), row };
    }
  }

  #select(text: string, ...values: unknown[]): Promise<SqlRow[]> {
    return this.#database.queued({ text, values });
  }
}
