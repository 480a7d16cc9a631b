// A batch as it is sealed: one blob of JSON, and its attachments end to end in as few blobs as hold them.

import { failure } from "../../../../../host-shared/base/errors/failure.ts";
import { type Bytes, encodeJson, type Hash, type Json } from "../../../../../host-shared/base/values/json.ts";
import { nodePlatform } from "../../../../ports/system/platform.ts";
import { MAX_BATCH_MESSAGES } from "./citation.ts";
import type { Batch } from "./contract.ts";
import type { Attachment, IncomingMessage, Party } from "./message.ts";

/** Exporting one attachment reads all of its pack. */
const PACK_BYTES = 16 << 20;
/** Under what a store takes, since a blob that it refuses puts the vault in safe mode. */
const MAX_BLOB_BYTES = 200_000_000;

/** `pack` counts among the blobs that follow the batch's own. */
export type SealedAttachment = { name: string; type: string; size: number; hash: Hash; pack: number; start: number };
export type SealedMessage = Omit<IncomingMessage, "attachments"> & { attachments: SealedAttachment[] };
export type SealedBatch = {
  source: string;
  messages: SealedMessage[];
  position?: Json;
  skipped: NonNullable<Batch["skipped"]>;
  restarts?: boolean;
  complete: boolean;
};

/** Text that SQLite and canonical JSON both keep whole. */
export const storable = (text: string): string => text.toWellFormed().replaceAll("\0", "");

export async function sealBatch(given: Batch): Promise<{ batch: SealedBatch; blobs: Bytes[] }> {
  const { source, position, skipped = [], restarts, complete } = given;
  if (given.messages.length > MAX_BATCH_MESSAGES) {
    throw failure("limit_exceeded", { what: "A batch", limit: MAX_BATCH_MESSAGES, unit: "messages" });
  }
  const packs = new Packs();
  const messages: SealedMessage[] = [];
  for (const message of given.messages) {
    const attachments: SealedAttachment[] = [];
    for (const attachment of message.attachments) attachments.push(await packs.add(attachment));
    messages.push(sealMessage(message, attachments));
  }
  const batch = { source, messages, position, skipped, restarts, complete };
  const blobs = [encodeJson(batch), ...packs.blobs()];
  if (blobs.some(({ length }) => length > MAX_BLOB_BYTES)) {
    throw failure("limit_exceeded", {
      what: "A batch's text, or an attachment,",
      limit: MAX_BLOB_BYTES,
      unit: "bytes",
    });
  }
  return { batch, blobs };
}

function sealMessage(message: IncomingMessage, attachments: SealedAttachment[]): SealedMessage {
  const { digest, messageId, time, direction, from, automatic, suspect } = message;
  const moment = new Date(time ?? Number.NaN).getTime();
  return {
    digest,
    messageId: messageId && storable(messageId),
    references: message.references.map(storable),
    time: Number.isNaN(moment) ? undefined : moment,
    direction,
    from: from && sealParty(from),
    to: message.to.map(sealParty),
    cc: message.cc.map(sealParty),
    replyTo: message.replyTo.map(sealParty),
    subject: storable(message.subject),
    text: storable(message.text),
    automatic,
    suspect,
    attachments,
  };
}

const sealParty = ({ address, name }: Party): Party =>
  name ? { address: storable(address), name: storable(name) } : { address: storable(address) };

/** Holds each file once, however many of the batch's messages carry it. */
class Packs {
  readonly #packs: { parts: Uint8Array[]; size: number }[] = [];
  readonly #places = new Map<Hash, { pack: number; start: number }>();

  async add({ name, type, bytes }: Attachment): Promise<SealedAttachment> {
    const hash = await nodePlatform.sha256(bytes as Bytes);
    const place = this.#places.get(hash) ?? this.#append(bytes);
    this.#places.set(hash, place);
    return { name: storable(name), type: storable(type), size: bytes.length, hash, ...place };
  }

  blobs(): Bytes[] {
    return this.#packs.map(({ parts }) => Buffer.concat(parts));
  }

  #append(bytes: Uint8Array): { pack: number; start: number } {
    let last = this.#packs.at(-1);
    if (!last || last.size + bytes.length > PACK_BYTES) {
      last = { parts: [], size: 0 };
      this.#packs.push(last);
    }
    last.parts.push(bytes);
    last.size += bytes.length;
    return { pack: this.#packs.length - 1, start: last.size - bytes.length };
  }
}
