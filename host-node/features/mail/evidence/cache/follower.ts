// Keeps the index level with the log, and builds it again when it cannot be trusted.

import { isDeepStrictEqual } from "node:util";
import { CounterfoilError } from "../../../../../host-shared/base/errors/error.ts";
import { batchesOf, parseEntry, readLog } from "../../../../../host-shared/base/log-entries.ts";
import type { History } from "../../../../../host-shared/base/ports.ts";
import type { Entry } from "../../../../../host-shared/base/values/entry.ts";
import type { Bytes, Hash } from "../../../../../host-shared/base/values/json.ts";
import { prunesMail } from "../../../../../host-shared/proof/history/mail-pruning.ts";
import { prunedBefore } from "../../../../../host-shared/proof/history/prune.ts";
import { Queues } from "../../../../../host-shared/runtime/pipeline/queues.ts";
import type { Vault } from "../../../../../host-shared/vault/vault.ts";
import { IndexDatabase } from "./database.ts";
import type { Feed } from "./feed.ts";
import { removeIndexFile, stampIndexFile, takeIndexFile } from "./file.ts";

/** The last step that a feed has looked at. Its hash tells this log from another, or from one that was cut. */
type Mark = { sequence: number; receiptHash: Hash };

/** For each feed, the step before which its blobs are pruned, or about to be. */
export type PruneBounds = Record<Feed["name"], number>;

/** An open index, and the next step that each feed will look at. */
type Opened = { db: IndexDatabase; next: PruneBounds };

export const horizonsOf = (db: IndexDatabase): PruneBounds =>
  db.fact<PruneBounds>("horizons") ?? { secrets: 0, mail: 0, pages: 0 };

export class Follower {
  readonly #vault: Vault;
  readonly #history: History;
  readonly #folder?: string;
  readonly #feeds: Feed[];
  readonly #queues = new Queues();
  /** For each feed, the newest step that may hold something for it. */
  readonly #newest: PruneBounds;
  #opened?: Opened;
  #drops = 0;
  #isClosed = false;

  constructor(vault: Vault, history: History, folder: string | undefined, feeds: Feed[]) {
    this.#vault = vault;
    this.#history = history;
    this.#folder = folder;
    this.#feeds = feeds;
    this.#newest = { secrets: vault.length - 1, mail: vault.length - 1, pages: vault.length - 1 };
    vault.subscribe((entry) => {
      for (const feed of feeds) if (feed.holds(entry)) this.#newest[feed.name] = entry.receipt.sequence;
    });
  }

  /** Reads from an index that holds all durable mail, and the pages if asked. `read` runs again if it proves damaged. */
  async read<Value>(read: (db: IndexDatabase) => Value, withPages: boolean = false): Promise<Value> {
    for (let isRebuilt = false; ; ) {
      const drops = this.#drops;
      try {
        const opened = this.#opened ?? (await this.#queues.inTurn("open", () => this.#open()));
        for (const feed of this.#feeds) {
          if ((withPages || feed.name !== "pages") && opened.next[feed.name] <= this.#newest[feed.name])
            await this.#queues.inTurn(feed.name, () => this.#catchUp(opened, feed));
        }
        return read(opened.db);
      } catch (error) {
        if (this.#isClosed) throw closed();
        if (drops !== this.#drops) continue;
        if (error instanceof CounterfoilError) throw error;
        this.drop();
        if (isRebuilt) throw unavailable(error);
        isRebuilt = true;
      }
    }
  }

  /** Whoever is using the index starts again on a new one. */
  drop(): void {
    this.#drops++;
    this.#opened?.db.close();
    this.#opened = undefined;
    if (this.#folder) removeIndexFile(this.#folder);
  }

  close(): void {
    this.#isClosed = true;
    this.#opened?.db.close();
    if (this.#opened && this.#folder) stampIndexFile(this.#folder);
    this.#opened = undefined;
  }

  async #open(): Promise<Opened> {
    if (this.#isClosed) throw closed();
    if (this.#opened) return this.#opened;
    const drops = this.#drops;
    const db = new IndexDatabase(this.#folder && takeIndexFile(this.#folder));
    try {
      const next = await this.#placeIn(db);
      if (this.#isClosed || drops !== this.#drops) throw new Error("it was dropped while it was being opened");
      this.#opened = { db, next };
      return this.#opened;
    } catch (error) {
      db.close();
      throw error;
    }
  }

  /** Where each feed goes on from. Throws if the index is another log's, or holds what has since been pruned. */
  async #placeIn(db: IndexDatabase): Promise<PruneBounds> {
    const marks = this.#feeds.flatMap(({ name }) => db.fact<Mark>(name) ?? []);
    for (const mark of marks) if (!(await this.#isInLog(mark))) throw new Error("it is not of this log");
    const from = Math.max(-1, ...marks.map(({ sequence }) => sequence)) + 1;
    const horizons = horizonsOf(db);
    for await (const entry of this.#entries(from, this.#vault.length - 1, '"intent":"system.prune"')) {
      horizons.pages = Math.max(horizons.pages, prunedBefore(entry));
      if (prunesMail(entry)) horizons.mail = Math.max(horizons.mail, prunedBefore(entry));
    }
    if (marks.length > 0 && !isDeepStrictEqual(horizons, horizonsOf(db))) throw new Error("it is older than a prune");
    db.setFact("horizons", horizons);
    const nextOf = (name: Feed["name"]): number => Math.max(horizons[name], (db.fact<Mark>(name)?.sequence ?? -1) + 1);
    return { secrets: nextOf("secrets"), mail: nextOf("mail"), pages: nextOf("pages") };
  }

  async #isInLog({ sequence, receiptHash }: Mark): Promise<boolean> {
    if (sequence >= this.#vault.length) return false;
    for await (const { receipt } of readLog(this.#history, { from: sequence, to: sequence }))
      return receipt.receiptHash === receiptHash;
    return false;
  }

  async #catchUp({ db, next }: Opened, feed: Feed): Promise<void> {
    for await (const entry of this.#entries(next[feed.name], this.#newest[feed.name], feed.marker)) {
      const { sequence, receiptHash } = entry.receipt;
      const insert = feed.holds(entry) ? await feed.read(entry) : undefined;
      db.transaction(() => {
        insert?.(db);
        db.setFact(feed.name, { sequence, receiptHash });
      });
      next[feed.name] = sequence + 1;
    }
  }

  /** Those that hold the marker, and the last one. */
  async *#entries(from: number, to: number, marker: string): AsyncGenerator<Entry> {
    let sequence = from;
    for await (const batch of batchesOf(this.#history, from, to)) {
      for (const bytes of batch) if (sequence++ === to || includes(bytes, marker)) yield parseEntry(bytes);
    }
  }
}

const includes = ({ buffer, byteOffset, length }: Bytes, text: string): boolean =>
  Buffer.from(buffer, byteOffset, length).includes(text);

const closed = (): CounterfoilError => new CounterfoilError("vault_closed", "The vault has been closed.");

function unavailable(cause: unknown): CounterfoilError {
  const message = `The evidence index cannot be built: ${(cause as Error).message}. Check the space and permissions of the vault's cache folder. No evidence is lost.`;
  return new CounterfoilError("index_unavailable", message, { cause, data: { message } });
}
