// How sealed batches become rows, and rows messages.

import type { Effect, Entry } from "../../../../../host-shared/base/values/entry.ts";
import { decodeJson, type Hash } from "../../../../../host-shared/base/values/json.ts";
import type { Keyring } from "../../../../../host-shared/net/secrets/keyring.ts";
import { addsMail } from "../../../../../host-shared/proof/history/mail-pruning.ts";
import type { ReadBlob } from "../../../../../host-shared/runtime/pipeline/blobs.ts";
import { type SealedBatch, type SealedMessage, storable } from "../records/batch.ts";
import { citationOf, conversationOf, messageId, stepOf } from "../records/citation.ts";
import { concealIn } from "../records/conceal.ts";
import type { Party, StoredMessage } from "../records/message.ts";
import { fold, searchWordsOf } from "../records/words.ts";
import type { IndexDatabase } from "./database.ts";
import { type Feed, unlessLost } from "./feed.ts";
import { joinThread } from "./threads.ts";

/** What coverage is made from. `unreadable` counts the messages of batches whose blobs are missing or damaged. */
export type MailCounts = { messages: number; skipped: number; unreadable: number; unfinishedSources: number };

type Row = Pick<StoredMessage, "time" | "direction" | "source" | "digest" | "subject" | "text"> & {
  id: number;
  thread: number;
  details: string;
};

export type IndexedMessage = StoredMessage & { id: number; attachmentCount: number };

export const holdingsOf = (db: IndexDatabase): MailCounts =>
  db.fact<MailCounts>("holdings") ?? { messages: 0, skipped: 0, unreadable: 0, unfinishedSources: 0 };

export function readMessage(db: IndexDatabase, id: number): IndexedMessage | undefined {
  const row = db.get<Row>("SELECT * FROM messages WHERE id = ?", id);
  if (!row) return undefined;
  const { thread, details, time, direction, source, digest, subject, text } = row;
  const place = { id, citation: citationOf(id), conversation: conversationOf(thread), step: stepOf(id) };
  return Object.assign(JSON.parse(details), place, { time, direction, source, digest, subject, text });
}

/** `justSealed` spares reading back a batch that is still in memory. */
export function mailFeed(
  readBlob: ReadBlob,
  keyring: Keyring,
  justSealed: (hash: Hash) => SealedBatch | undefined,
): Feed {
  return {
    name: "mail",
    marker: '"intent":"evidence.add"',
    holds: addsMail,
    async read(entry) {
      const [hash = "", ...packs] = (entry.input.effects[0] as Effect).blobs;
      const batch = justSealed(hash) ?? (await unlessLost(readBlob(hash).then(decodeJson<SealedBatch>)));
      if (!batch) return (db) => countLost(db, entry);
      return (db) => insertBatch(db, entry, { ...batch, messages: concealIn(batch.messages, keyring) }, packs);
    },
  };
}

function countLost(db: IndexDatabase, { input }: Entry): void {
  const holdings = holdingsOf(db);
  db.setFact("holdings", { ...holdings, unreadable: holdings.unreadable + Object(input.payload).messages });
}

function insertBatch(db: IndexDatabase, { receipt }: Entry, batch: SealedBatch, packs: Hash[]): void {
  const { source, position, complete } = batch;
  const holdings = holdingsOf(db);
  const names = new Map<string, Party & { uses: number }>();
  for (const [place, message] of batch.messages.entries()) {
    const id = messageId(receipt.sequence, place);
    if (!insertMessage(db, id, { ...message, time: message.time ?? receipt.timestamp }, source)) continue;
    insertAttachments(db, id, message, packs);
    holdings.messages++;
    for (const { address, name = "" } of partiesOf(message)) {
      const key = `${address}\0${name}`;
      names.set(key, { address, name, uses: (names.get(key)?.uses ?? 0) + 1 });
    }
  }
  for (const { address, name = "", uses } of names.values()) {
    const sql = "INSERT INTO names VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses";
    db.run(sql, address, name, spacedWords(`${name} ${address}`), uses);
  }
  if (batch.restarts) holdings.skipped -= db.run("DELETE FROM skipped WHERE source = ?", source);
  for (const { where } of batch.skipped) {
    holdings.skipped += db.run("INSERT OR IGNORE INTO skipped VALUES (?, ?)", source, storable(where));
  }
  const wasUnfinished = db.get("SELECT 1 FROM sources WHERE source = ? AND NOT complete", source) !== undefined;
  holdings.unfinishedSources += Number(!complete) - Number(wasUnfinished);
  db.run("REPLACE INTO sources VALUES (?, ?, ?)", source, JSON.stringify(position) ?? null, Number(complete));
  db.setFact("holdings", holdings);
}

/** False for one that is there already, as when a lost batch was imported again and then turned up. */
function insertMessage(
  db: IndexDatabase,
  id: number,
  message: SealedMessage & { time: number },
  source: string,
): boolean {
  const { digest, time, direction: stated, subject, text, attachments, ...rest } = message;
  if (holdsMessage(db, digest)) return false;
  const sender = message.from?.address ?? null;
  if (stated === "out" && sender) learnOwnAddress(db, sender);
  const direction = stated ?? (db.get("SELECT 1 FROM own_addresses WHERE address = ?", sender) ? "out" : "in");
  const thread = joinThread(db, id, message);
  db.run(
    "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    ...[id, thread, time, direction, Number(!stated), sender],
    ...[source, digest, subject, JSON.stringify({ ...rest, attachmentCount: attachments.length }), text],
  );
  const parties = partiesOf(message);
  for (const { address } of parties)
    db.run("INSERT OR IGNORE INTO parties VALUES (?, ?, ?, ?, ?)", address, direction, time, id, thread);
  const names = [
    ...parties.map(({ address, name = "" }) => `${name} ${address}`),
    ...attachments.map(({ name }) => name),
  ];
  insertWords(db, id, subject, names.join(" "), text);
  return true;
}

export const holdsMessage = (db: IndexDatabase, digest: Hash): boolean =>
  db.get("SELECT 1 FROM messages WHERE digest = ?", digest) !== undefined;

export function insertWords(db: IndexDatabase, id: number, title: string, names: string, text: string): void {
  db.run("INSERT INTO words (rowid, title, names, text) VALUES (?, ?, ?, ?)", id, fold(title), fold(names), fold(text));
}

/** Mail with no stated direction is outgoing if its sender has sent any that is, whichever of the two came first. */
function learnOwnAddress(db: IndexDatabase, address: string): void {
  if (db.run("INSERT OR IGNORE INTO own_addresses VALUES (?)", address) === 0) return;
  const theirs = "SELECT id FROM parties WHERE address = ?";
  const turn = `UPDATE messages SET direction = 'out' WHERE id IN (${theirs}) AND guessed AND sender = ? RETURNING id`;
  for (const { id } of db.all<{ id: number }>(turn, address, address)) {
    const message = readMessage(db, id) as IndexedMessage;
    const sql = "UPDATE parties SET direction = 'out' WHERE (address, direction, time, id) = (?, 'in', ?, ?)";
    for (const party of partiesOf(message)) db.run(sql, party.address, message.time, id);
  }
}

function insertAttachments(db: IndexDatabase, id: number, { attachments }: SealedMessage, packs: Hash[]): void {
  for (const [place, { name, type, size, hash, pack, start }] of attachments.entries()) {
    const values = [id, place, name, spacedWords(name), type, size, hash, packs[pack] ?? "", start];
    db.run("INSERT INTO attachments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...values);
  }
}

/** With a space on each side of every word, so that `instr` can look for a whole one or for its start. */
const spacedWords = (text: string): string => ` ${searchWordsOf(text).join(" ")} `;

const partiesOf = ({ from, to, cc }: Pick<SealedMessage, "from" | "to" | "cc">): Party[] =>
  from ? [from, ...to, ...cc] : [...to, ...cc];
