// What importers, providers and the Reply Runtime need of a vault's evidence.

import type { Receipt } from "../../../../../host-shared/base/values/entry.ts";
import type { Json } from "../../../../../host-shared/base/values/json.ts";
import type { RunOptions } from "../../../../../host-shared/vault/vault.ts";
import type { IncomingMessage, StoredMessage } from "./message.ts";

export type Batch = {
  /** Where it comes from: `file:PATH`, or `PROVIDER/ACCOUNT`. */
  source: string;
  messages: IncomingMessage[];
  /** Where the source should go on from. It is sealed with the batch, so a crash cannot part the two. */
  position?: Json;
  /** Messages that could not be read. They count against coverage. */
  skipped?: { where: string; problem: string }[];
  /** Set where the source is read again from its start, so that what it skipped before no longer counts. */
  restarts?: boolean;
  /** Whether the source had no more to give. */
  complete: boolean;
};

export type Added = { added: number; duplicates: number; receipt: Receipt };

export interface Evidence {
  /** Seals a batch as one step, and resolves once it is durable. Batches are sealed in the order of their calls. */
  add(batch: Batch, options?: RunOptions): Promise<Added>;
  /** That of the source's newest batch. */
  position(source: string): Promise<Json | undefined>;
  /** A conversation's newest messages, oldest first. */
  conversation(id: string, limit: number): Promise<StoredMessage[]>;
  /** Messages that were added by steps after that one, in the order of their steps. */
  since(step: number, sources?: string[]): AsyncIterable<StoredMessage>;
  /** Calls the listener after each batch that added something. Returns the function that stops that. */
  subscribe(listener: () => void): () => void;
}
