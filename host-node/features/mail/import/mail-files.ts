// Finds the mail at a path, however a client laid it out.

import { readdirSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import { type Direction, directionOfFolder } from "./direction.ts";
import { isSeparator, messagesInMbox, paddingOf } from "./mbox.ts";
import { OpenFile } from "./open-file.ts";
import { MAX_MESSAGE_BYTES, oversized } from "./parse-mail.ts";
import type { FoundMessage } from "./raw-message.ts";
import { bodyOf, repaired } from "./raw-message.ts";

/** `other` holds no mail. `unreadable` could not be looked at, and may. */
type Kind = "mbox" | "message" | "emlx" | "other" | "unreadable";

export type MailFile = { path: string; size: number; kind: Kind; direction?: Direction; problem?: string };

/** What clients and systems keep beside mail, and nobody would miss. */
const BOOKKEEPING =
  /^(?:\._|dovecot|courier)|\.(?:msf|plist)$|^(?:\.DS_Store|\.git|__MACOSX|maildirfolder|maildirsize|subscriptions|table_of_contents|msgFilterRules\.dat|popstate\.dat)$/;
const OPENING_BYTES = 64 * 1024;

const isMaildirPart = (folder: string): boolean => /^(?:cur|new)$/.test(basename(folder));

const problemOf = (error: unknown): string => (error as Error).message.replace(/^\w+: ([^,]*).*/s, "$1");

/** Every file at or under `root`, always in the same order. Fails if there is no place for mail among them. */
export function mailFilesAt(root: string): MailFile[] {
  const files: MailFile[] = [];
  const visited = new Set<string>();
  let hasMailbox = false;

  function enter(folder: string, { dev, ino }: Stats): void {
    // Links can lead in a circle.
    if (visited.has(`${dev}:${ino}`)) return;
    visited.add(`${dev}:${ino}`);
    const names = readdirSync(folder).sort();
    const isMaildir = names.includes("cur") || (names.includes("new") && names.includes("tmp"));
    hasMailbox ||= isMaildir;
    for (const name of names) if (!BOOKKEEPING.test(name) && !(isMaildir && name === "tmp")) visit(join(folder, name));
  }

  function visit(path: string): void {
    try {
      const stats = statSync(path);
      if (stats.isDirectory()) enter(path, stats);
      else files.push({ path, size: stats.size, kind: stats.isFile() ? kindOf(path) : "other" });
    } catch (error) {
      if (path !== root) files.push({ path, size: 0, kind: "unreadable", problem: problemOf(error) });
      else if ((error as NodeJS.ErrnoException).code === "ENOENT")
        throw failure("not_found", { what: `file or folder at ${root}` });
      else throw failure("file_unreadable", { path, problem: problemOf(error) });
    }
  }

  visit(root);
  const mayHoldMail = ({ path, size, kind }: MailFile): boolean =>
    kind !== "other" && (size > 0 || kind !== "mbox" || path === root);
  if (!hasMailbox && !files.some(mayHoldMail)) throw failure("not_mail", { path: root });
  for (const file of files) file.direction = directionOf(file, root);
  // Of a message's copies the first is kept, and one in Sent says more than one in All Mail.
  return files.sort((a, b) => Number(b.direction === "out") - Number(a.direction === "out"));
}

/** A name that promises mail is believed, so that a damaged file is reported. Any other file is judged by its start. */
function kindOf(path: string): Kind {
  if (/\.emlx$/i.test(path)) return "emlx";
  if (/\.eml$/i.test(path)) return "message";
  if (/\.(?:mbox|mbx)$/i.test(path)) return "mbox";
  if (isMaildirPart(dirname(path)) && /^\d+[._]|[:;!]2,/.test(basename(path))) return "message";
  const file = new OpenFile(path);
  try {
    const opening = file.text(0, OPENING_BYTES);
    if (opening === "" || isSeparator(opening.slice(paddingOf(opening)))) return "mbox";
    const raw = repaired(Buffer.from(opening, "latin1"));
    const head = raw.toString("latin1", 0, raw.length - bodyOf(raw).length);
    const isMail = /^from:/im.test(head) && /^(?:to|subject|date|message-id):/im.test(head);
    if (isMail) return /^(?:\xff\xfe|\xfe\xff\0)?F\0?r\0?o\0?m\0? /.test(opening) ? "mbox" : "message";
    return isMaildirPart(dirname(path)) && !basename(path).startsWith(".") ? "message" : "other";
  } finally {
    file.close();
  }
}

export function* messagesIn({ path, size, kind, problem }: MailFile): Generator<FoundMessage> {
  if (kind === "other") return;
  let file: OpenFile | undefined;
  try {
    if (problem) return yield { end: size, problem: `It cannot be read: ${problem}.` };
    file = new OpenFile(path);
    if (kind === "mbox") yield* messagesInMbox(file);
    else if (file.size > MAX_MESSAGE_BYTES) yield { end: size, problem: oversized().message };
    else yield { end: size, bytes: onlyMessageIn(file, kind), arrived: arrivalOf(path) };
  } catch (error) {
    yield { end: size, problem: `It cannot be read: ${problemOf(error)}.` };
  } finally {
    file?.close();
  }
}

/** Apple Mail puts a message's length before it, and its own notes after it. */
function onlyMessageIn(file: OpenFile, kind: Kind): Buffer {
  const length = kind === "emlx" ? /^\d+ *\r?\n/.exec(file.text(0, 32))?.[0] : undefined;
  return length ? file.bytes(length.length, length.length + Number(length)) : file.bytes(0, file.size);
}

/** A Maildir's file names begin with the second of delivery. */
function arrivalOf(path: string): number | undefined {
  const second = isMaildirPart(dirname(path)) ? /^\d{9,10}(?=[._])/.exec(basename(path))?.[0] : undefined;
  return second ? Number(second) * 1000 : undefined;
}

/** All that lies under a Sent folder was sent, but what lies under an Inbox may be an archive of both. */
function directionOf({ path, kind }: MailFile, root: string): Direction | undefined {
  const holder = kind === "mbox" ? path : dirname(path);
  const mailbox = isMaildirPart(holder) || basename(holder) === "mbox" ? dirname(holder) : holder;
  const names = mailbox.length > root.length ? relative(dirname(root), mailbox).split(sep) : [basename(mailbox)];
  const directions = names
    .flatMap((name) => name.replace(/\.(?:mbox|mbx|sbd)$/i, "").split("."))
    .map(directionOfFolder);
  return directions.includes("out") ? "out" : directions.at(-1);
}
