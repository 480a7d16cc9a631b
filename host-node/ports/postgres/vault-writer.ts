import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { SavedState } from "../../../host-shared/base/ports.ts";
import { type Committer, type RowChange, sizeOf, takeBatch } from "./committer.ts";
import { PATIENCE_MS, type PostgresDatabase, timeoutFor } from "./database.ts";
import type { VaultRows } from "./vault-rows.ts";

/** PostgreSQL takes no message of 1 GB. */
const MAX_WRITE_BYTES = 512 << 20;

type Waiting = { changes: RowChange[]; bytes: number; resolve(): void; reject(error: unknown): void };

export type PostgresWriters = { database: PostgresDatabase; committer: Committer };

/** A vault, as the database gave it to one claim. */
export type ClaimedVault = { vaultId: string; claim: string; length: number };

/** Writes one vault's changes in numbered turns, one at a time, so that a repeated or a late statement does no harm. */
export class VaultWriter {
  /** The number of durable entries. */
  length: number;
  readonly #claimed: ClaimedVault;
  readonly #server: PostgresWriters;
  readonly #rows: VaultRows;
  readonly #waiting: Waiting[] = [];
  #turns = 0;
  #writing?: Promise<void>;
  #failure?: unknown;

  constructor(claimed: ClaimedVault, server: PostgresWriters, rows: VaultRows) {
    this.length = claimed.length;
    this.#claimed = claimed;
    this.#server = server;
    this.#rows = rows;
  }

  /** Resolves once the changes are durable. After the database fails one, it takes no more. */
  write(changes: RowChange[]): Promise<void> {
    return new Promise((resolve, reject) => {
      const bytes = sizeOf(changes);
      checkSize(bytes);
      this.#waiting.push({ changes, bytes, resolve, reject });
      this.#writing ??= this.#drain();
    });
  }

  async saveSnapshot({ sequence, trees }: SavedState): Promise<void> {
    checkSize(trees.length);
    const [text, values] = ["CALL counterfoil.save_snapshot($1, $2, $3)", [this.#claimed.claim, sequence, trees]];
    await this.#server.database.queued({ text, values, timeoutMs: timeoutFor(trees) }, PATIENCE_MS.brief);
  }

  async settled(): Promise<void> {
    await this.#writing;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      const batch = takeBatch(this.#waiting);
      try {
        await this.#takeTurn(batch.flatMap(({ changes }) => changes));
        for (const { resolve } of batch) resolve();
      } catch (error) {
        this.#failure = error;
        for (const { reject } of batch) reject(error);
      }
    }
    this.#writing = undefined;
  }

  async #takeTurn(changes: RowChange[]): Promise<void> {
    if (this.#failure) throw this.#failure;
    const { vaultId, claim } = this.#claimed;
    const newest = changes.findLast(({ kind }) => kind === "entry");
    const length = newest ? Number(newest.name) + 1 : this.length;
    const isDurable = await this.#server.committer
      .commit({ claim, number: ++this.#turns, length, changes })
      // An attempt whose answer was lost may have landed before the vault was taken over. The log says whether it did.
      .then((accepted) => accepted || (newest?.body && this.#rows.hasEntry(newest.name, newest.body)))
      .catch(unresolved);
    if (!isDurable) throw failure("vault_lost", { vault: vaultId, retryable: true });
    this.length = length;
  }
}

function checkSize(bytes: number): void {
  if (bytes > MAX_WRITE_BYTES)
    throw failure("limit_exceeded", { what: "A write to PostgreSQL", limit: MAX_WRITE_BYTES, unit: "bytes" });
}

function unresolved(cause: Error): never {
  const message = `${cause.message} The last write may or may not have landed, which the next opening shows.`;
  throw new CounterfoilError("vault_unavailable", message, { cause, retryable: true });
}
