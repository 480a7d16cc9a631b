// One reader for mboxo, mboxrd, mboxcl and mboxcl2, since a file does not say which it is.

import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import { messageTimeOf } from "./dates.ts";
import type { OpenFile } from "./open-file.ts";
import { MAX_MESSAGE_BYTES, oversized } from "./parse-mail.ts";
import type { FoundMessage } from "./raw-message.ts";
import { bodyOf } from "./raw-message.ts";

const CHUNK_BYTES = 1024 * 1024;
const MARK = "\nFrom ";
/** Enough for a separator and the start of the line after it. */
const GLANCE = 512;

const DATED =
  /^From (?:"[^"\n]*"\S*|\S*(?: at \S+)?) +[a-z]{3},? +(?:[a-z]{3} +\d\d?|\d\d? [a-z]{3} \d{4}) +\d\d?:\d\d[^\n]{0,40}\n/i;
/** Without a date it takes a header on the next line to tell a separator from a sentence. */
const UNDATED = /^From (?:\S*|(?:-|\S+@\S+|MAILER-DAEMON) [^\n]*?)[ \r]*\n[\w-]+:/;

/** Whether the text begins with the line that comes before each message. */
export const isSeparator = (text: string): boolean => DATED.test(text) || UNDATED.test(text);

/** The length of a BOM and of empty lines at the start. */
export const paddingOf = (text: string): number => /^(?:\xef\xbb\xbf)?\s*/.exec(text)?.[0].length ?? 0;

/** Holds one message at a time. What comes before the first separator counts as a message too. */
export function* messagesInMbox(file: OpenFile): Generator<FoundMessage> {
  const opening = file.bytes(0, GLANCE);
  if (getBOMEncoding(opening)?.startsWith("utf-16") || /^From [^\r\n]*\r[^\r\n]/.test(opening.toString("latin1"))) {
    return yield { end: file.size, problem: "It was saved as UTF-16, or with CR line ends. Save it as UTF-8 with LF." };
  }
  let start = paddingOf(opening.toString("latin1"));
  let number = 0;
  let declaredEnd = 0;
  for (const end of separatorsIn(file)) {
    if (end <= start || end < declaredEnd) continue;
    const isOversized = end - start > MAX_MESSAGE_BYTES;
    const whole = file.bytes(start, isOversized ? start + CHUNK_BYTES : end);
    const headStart = whole.toString("latin1", 0, 5) === "From " ? whole.indexOf("\n") + 1 : 0;
    const bytes = whole.subarray(headStart);
    const head = bytes.toString("latin1", 0, bytes.length - bodyOf(bytes).length);
    declaredEnd = endByLength(file, head, start + headStart + head.length);
    if (declaredEnd > end) continue;

    const place = `message ${++number}, at byte ${start}`;
    start = end;
    if (isLeftover(head)) continue;
    if (isOversized) yield { place, end, problem: oversized().message };
    else yield { place, end, bytes: unquoted(bytes), arrived: messageTimeOf(whole.toString("latin1", 0, headStart)) };
  }
}

/** Where each separator begins, and then the file's end. */
function* separatorsIn(file: OpenFile): Generator<number> {
  for (let base = 0; base < file.size; base += CHUNK_BYTES) {
    const chunk = file.bytes(base, base + CHUNK_BYTES + GLANCE);
    for (let at = chunk.indexOf(MARK); at >= 0 && at < CHUNK_BYTES; at = chunk.indexOf(MARK, at + 1)) {
      if (isSeparator(chunk.toString("latin1", at + 1, at + GLANCE))) yield base + at + 1;
    }
  }
  yield file.size;
}

/** Content-Length is often stale, so it is believed only where it leads to a separator or to the end. Otherwise 0. */
function endByLength(file: OpenFile, head: string, headEnd: number): number {
  const length = /^content-length: *(\d{1,12})\s*$/im.exec(head)?.[1];
  if (length === undefined) return 0;
  const bodyEnd = headEnd + (head.endsWith("\r\n") ? 2 : 1) + Number(length);
  const after = file.text(bodyEnd - 1, GLANCE);
  const gap = /^.?(?:\r?\n)+/s.exec(after)?.[0].length ?? 0;
  const end = bodyEnd - 1 + gap;
  return gap > 0 && (end === file.size || isSeparator(after.slice(gap))) ? end : 0;
}

/** Thunderbird keeps a deleted message until it compacts the folder, and IMAP servers keep a note of their own. */
function isLeftover(head: string): boolean {
  const isExpunged = /^X-Mozilla-Status: *[\da-f]{3}[89a-f]\s*$/im.test(head);
  return isExpunged || (/^X-IMAP: /m.test(head) && head.includes("FOLDER INTERNAL DATA"));
}

/** Without the quoting of `From` lines, and the empty line that parts it from the next. */
function unquoted(bytes: Buffer): Buffer {
  const gap = /\n(\r?\n)$/.exec(bytes.toString("latin1", bytes.length - 3))?.[1]?.length ?? 0;
  const message = bytes.subarray(0, bytes.length - gap);
  if (!message.includes(">From ")) return message;
  return Buffer.from(message.toString("latin1").replace(/^>(?=>*From )/gm, ""), "latin1");
}
