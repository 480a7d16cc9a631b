// A vault's evidence: sealed by steps, and read through the index.

import { failure } from "../../../../host-shared/base/errors/failure.ts";
import type { History } from "../../../../host-shared/base/ports.ts";
import type { Bytes, Hash, Json } from "../../../../host-shared/base/values/json.ts";
import type { Keyring } from "../../../../host-shared/net/secrets/keyring.ts";
import { blobReader, type ReadBlob } from "../../../../host-shared/runtime/pipeline/blobs.ts";
import { Queues } from "../../../../host-shared/runtime/pipeline/queues.ts";
import type { EffectScope, ServiceCall } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { RunOptions, Vault } from "../../../../host-shared/vault/vault.ts";
import { nodePlatform } from "../../../ports/system/platform.ts";
import type { IndexDatabase } from "./cache/database.ts";
import { Follower } from "./cache/follower.ts";
import { holdingsOf, holdsMessage, mailFeed, readMessage } from "./cache/mail.ts";
import { pageFeed } from "./cache/pages.ts";
import { secretFeed } from "./cache/secrets.ts";
import { threadOf } from "./cache/threads.ts";
import { type SealedBatch, sealBatch, storable } from "./records/batch.ts";
import { messageId, parseCitation } from "./records/citation.ts";
import { concealInIncoming } from "./records/conceal.ts";
import type { Added, Batch, Evidence } from "./records/contract.ts";
import type { IncomingMessage, StoredMessage } from "./records/message.ts";

const READ_TOGETHER = 200;

/** A batch on its way through the pipeline. The step's payload names it by the hash of its first blob. */
type Sealing = { hash: Hash; batch: SealedBatch; blobs: Bytes[]; isTaken?: true };

export class Archive implements Evidence {
  readonly index: Follower;
  readonly readBlob: ReadBlob;
  readonly #vault: Vault;
  readonly #keyring: Keyring;
  readonly #queues = new Queues();
  readonly #listeners = new Set<() => void>();
  #sealing?: Sealing;

  constructor(vault: Vault, history: History, keyring: Keyring, folder: string | undefined) {
    this.#vault = vault;
    this.#keyring = keyring;
    this.readBlob = blobReader(history, nodePlatform);
    const justSealed = (hash: Hash): SealedBatch | undefined =>
      this.#sealing?.hash === hash ? this.#sealing.batch : undefined;
    const feeds = [secretFeed(keyring), mailFeed(this.readBlob, keyring, justSealed), pageFeed(this.readBlob, keyring)];
    this.index = new Follower(vault, history, folder, feeds);
  }

  get steps(): number {
    return this.#vault.length;
  }

  add(batch: Batch, options: RunOptions = {}): Promise<Added> {
    return this.#queues.inTurn("add", () => this.#add(batch, options), options.signal);
  }

  /** Performs `evidence.add`. Only `add` can hand it a batch. */
  async seal({ request, actor, dappId, action }: ServiceCall, scope: EffectScope): Promise<Json> {
    if (actor.role !== "operator" || dappId !== undefined) throw failure("permission_required", { action });
    const sealing = this.#sealing;
    if (!sealing || sealing.isTaken || Object(request).batch !== sealing.hash) {
      throw failure("unsupported", {
        feature: `Running ${action} directly`,
        remedy: "Mail is added by importing it, or by a provider.",
      });
    }
    sealing.isTaken = true;
    for (const bytes of sealing.blobs) await scope.keep(bytes);
    return { added: sealing.batch.messages.length };
  }

  position(source: string): Promise<Json | undefined> {
    return this.index.read((db) => {
      // Reading a file again is how messages whose blobs were lost come back, so none of it may be passed over.
      if (source.startsWith("file:") && holdingsOf(db).unreadable > 0) return undefined;
      const row = db.get<{ position: string | null }>(
        "SELECT position FROM sources WHERE source = ?",
        storable(source),
      );
      return row?.position ? JSON.parse(row.position) : undefined;
    });
  }

  conversation(id: string, limit: number): Promise<StoredMessage[]> {
    return this.index.read((db) => {
      const thread = threadOf(db, parseCitation(id, "conversation").id) ?? null;
      const sql = "SELECT id FROM messages WHERE thread = ? ORDER BY time DESC, id DESC LIMIT ?";
      return messagesAt(db, db.all(sql, thread, limit)).reverse();
    });
  }

  async *since(step: number, sources?: string[]): AsyncGenerator<StoredMessage> {
    const sql = `SELECT id FROM messages WHERE id >= ? AND (? OR source IN (SELECT value FROM json_each(?)))
      ORDER BY id LIMIT ${READ_TOGETHER}`;
    for (let from = messageId(step + 1, 0); ; ) {
      const values = [from, Number(!sources), JSON.stringify(sources ?? [])];
      const messages = await this.index.read((db) => messagesAt(db, db.all(sql, ...values)));
      const last = messages.at(-1);
      if (!last) return;
      yield* messages;
      from = last.id + 1;
    }
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** A caller's idempotency key would cover its first batch alone. None is needed, since nothing is added twice. */
  async #add(given: Batch, { idempotencyKey: _, ...options }: RunOptions): Promise<Added> {
    const messages = concealInIncoming(await this.index.read((db) => newAmong(db, given.messages)), this.#keyring);
    const { batch, blobs } = await sealBatch({ ...given, source: storable(given.source), messages });
    const hash = await nodePlatform.sha256(blobs[0] as Bytes);
    const duplicates = given.messages.length - messages.length;
    const counts = { messages: messages.length, duplicates, skipped: batch.skipped.length };
    this.#sealing = { hash, batch, blobs };
    try {
      const { receipt } = await this.#vault.run(
        "evidence.add",
        { source: batch.source, batch: hash, ...counts },
        options,
      );
      // The batch is durable, so a failure to index it is for the next reader to report.
      await this.index.read(() => {}).catch(() => {});
      if (messages.length > 0) for (const listener of this.#listeners) queueMicrotask(listener);
      return { added: messages.length, duplicates, receipt };
    } finally {
      this.#sealing = undefined;
    }
  }
}

function newAmong(db: IndexDatabase, messages: IncomingMessage[]): IncomingMessage[] {
  const seen = new Set<Hash>();
  return messages.filter(({ digest }) => !seen.has(digest) && seen.add(digest) && !holdsMessage(db, digest));
}

const messagesAt = (db: IndexDatabase, rows: { id: number }[]): (StoredMessage & { id: number })[] =>
  rows.flatMap(({ id }) => readMessage(db, id) ?? []);
