// Reads the mail at a path into batches. It blocks on files and on parsing, so the daemon gives it a thread.

import { createHash, type Hash } from "node:crypto";
import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import type { JobProgress } from "../../../../host-shared/catalog/envelope.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import type { Batch } from "../evidence/records/contract.ts";
import type { IncomingMessage } from "../evidence/records/message.ts";
import { type MailFile, mailFilesAt, messagesIn } from "./mail-files.ts";
import { parseMail } from "./parse-mail.ts";
import type { FoundMessage } from "./raw-message.ts";

const BATCH_MESSAGES = 500;
const BATCH_BYTES = 4 * 1024 * 1024;
const NAMED_AT_MOST = 20;

export type Skipped = { where: string; problem: string };

/** How far an import has come. It holds for as long as the path begins with the very same messages. */
export type ImportPosition = {
  /** The messages found so far, and the SHA-256 of them all. */
  found: number;
  hash: string;
  /** How many of those were skipped, and the first few. */
  skipped: number;
  problems: Skipped[];
};

export type MailBatch = {
  batch: Omit<Batch, "source"> & { position: ImportPosition };
  progress: JobProgress;
  /** How many files hold no mail, and the first few. */
  ignored: { count: number; paths: string[] };
};

/** The messages at a path in order, with a running hash of those taken. */
class Cursor {
  readonly hash: Hash = createHash("sha256");
  taken = 0;
  bytesRead = 0;
  readonly #rest: Generator<[MailFile, FoundMessage]>;

  constructor(files: MailFile[]) {
    this.#rest = this.#walk(files);
  }

  take(): [MailFile, FoundMessage] | undefined {
    return this.#rest.next().value;
  }

  /** Passes over what a position covers, and says whether that is unchanged. Hashing is far quicker than parsing. */
  reaches({ found, hash }: ImportPosition): boolean {
    while (this.taken < found && this.take());
    return this.hash.copy().digest("hex") === hash;
  }

  close(): void {
    this.#rest.return(undefined);
  }

  *#walk(files: MailFile[]): Generator<[MailFile, FoundMessage]> {
    let before = 0;
    for (const file of files) {
      for (const found of messagesIn(file)) {
        const content = "bytes" in found ? found.bytes : found.problem;
        this.hash.update(`${content.length}\n`).update(content);
        this.taken++;
        this.bytesRead = before + found.end;
        yield [file, found];
      }
      before += file.size;
    }
  }
}

/** Goes on from `saved` if all before it is unchanged, and otherwise starts again. The last batch is `complete`. */
export async function* batchesAt(root: string, saved?: ImportPosition): AsyncGenerator<MailBatch> {
  const all = mailFilesAt(root);
  const files = all.filter(({ kind }) => kind !== "other");
  const others = all.filter(({ kind }) => kind === "other").map(({ path }) => path);
  const ignored = { count: others.length, paths: others.slice(0, NAMED_AT_MOST) };
  const total = kilobytes(files.reduce((sum, { size }) => sum + size, 0));
  let cursor = new Cursor(files);
  let position = saved;
  if (saved && !cursor.reaches(saved)) {
    cursor.close();
    cursor = new Cursor(files);
    position = undefined;
  }
  for (let complete = false; !complete; ) {
    const batch = await nextBatch(cursor);
    complete = batch.complete;
    const restarts = saved && !position ? true : undefined;
    position = {
      found: cursor.taken,
      hash: cursor.hash.copy().digest("hex"),
      skipped: (position?.skipped ?? 0) + batch.skipped.length,
      problems: [...(position?.problems ?? []), ...batch.skipped].slice(0, NAMED_AT_MOST),
    };
    const [first] = position.problems;
    if (complete && first && position.skipped === position.found) throw failure("not_mail", { path: root, ...first });
    yield {
      batch: { ...batch, position, restarts },
      progress: { done: kilobytes(cursor.bytesRead), total, unit: "kB" },
      ignored,
    };
  }
}

const kilobytes = (bytes: number): number => Math.ceil(bytes / 1000);

async function nextBatch(cursor: Cursor): Promise<Required<Pick<Batch, "messages" | "skipped" | "complete">>> {
  const messages: IncomingMessage[] = [];
  const skipped: Skipped[] = [];
  const start = cursor.bytesRead;
  while (messages.length + skipped.length < BATCH_MESSAGES && cursor.bytesRead - start < BATCH_BYTES) {
    const [file, found] = cursor.take() ?? [];
    if (!file || !found) return { messages, skipped, complete: true };
    const read =
      "bytes" in found ? await parseMail(found.bytes, { time: found.arrived }).catch(problemOf) : found.problem;
    if (typeof read === "string") {
      skipped.push({ where: found.place ? `${file.path}, ${found.place}` : file.path, problem: read });
    } else {
      // Labels come first: Takeout exports a label's whole threads, with the messages that went the other way.
      read.direction ??= file.direction;
      messages.push(read);
    }
  }
  return { messages, skipped, complete: false };
}

const problemOf = (error: Error): string =>
  error instanceof CounterfoilError ? error.message : `The message cannot be read: ${error.message}.`;
