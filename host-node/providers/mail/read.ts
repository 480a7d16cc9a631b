// Incremental reading, as RFC 4549 section 4.3 has it. Mailboxes are opened with EXAMINE, so no flag can change.

import type { FetchMessageObject, ImapFlow } from "imapflow";
import type { MimeMessage, Page } from "../contract.ts";
import { type Mailbox, searchUids } from "./imap.ts";

const PAGE_MESSAGES = 200;
const PAGE_BYTES = 8 << 20;
const MAX_MESSAGE_BYTES = 64 << 20;
/** More refusals than this are the server's trouble, and not a few damaged messages. */
const MAX_OWED = 20;

/** `last` is the highest UID that has been dealt with. The server refused those in `owed`, which are asked for again. */
type Mark = { path: string; validity: string; last: number; owed: number[] };

/** UIDs mean something only on their own server, for their own user. */
export type Position = { login: string; marks: Mark[] };

type Found = Required<Pick<Page, "messages" | "skipped">>;

/** A page holds messages of one mailbox. It is complete only once a pass over them all finds nothing more. */
export async function readPage(client: ImapFlow, mailboxes: Mailbox[], position: Position): Promise<Page> {
  const marks = new Map(position.marks.map((mark) => [mark.path, mark]));
  const page = (found: Found, complete: boolean): Page => ({
    ...found,
    position: { login: position.login, marks: [...marks.values()] },
    complete,
  });
  for (const mailbox of mailboxes) {
    const { path } = mailbox;
    const { uidValidity, uidNext, exists } = await client.mailboxOpen(path, { readOnly: true });
    const validity = String(uidValidity);
    const known = marks.get(path);
    // Under a new UIDVALIDITY the mailbox is read again, and evidence adds nothing twice.
    const mark = known?.validity === validity ? known : { path, validity, last: 0, owed: [] };
    marks.set(path, mark);
    // RFC 3501 lets a server leave UIDNEXT out.
    const newest = exists === 0 ? 0 : uidNext ? uidNext - 1 : ((await searchUids(client, { seq: "*" })).at(-1) ?? 0);
    const found = await readMailbox(client, mailbox, mark, newest);
    if (found.messages.length + found.skipped.length > 0) {
      return page(found, mailbox === mailboxes.at(-1) && mark.last >= newest);
    }
    if (mark.last < newest) return page(found, false);
  }
  return page({ messages: [], skipped: [] }, true);
}

/** Moves the mark past what it returns. */
async function readMailbox(client: ImapFlow, { path, direction }: Mailbox, mark: Mark, newest: number): Promise<Found> {
  const isRetry = mark.last >= newest;
  const { uids, through } = isRetry
    ? { uids: mark.owed, through: mark.last }
    : await nextUids(client, mark.last, newest);
  const found: Found = { messages: [], skipped: [] };
  const skip = (uid: number, problem: string): unknown =>
    found.skipped.push({ where: `${path}, UID ${uid}`, problem: `The message ${problem}.` });

  const sizes = await fetchEach(client, uids, { size: true });
  const wanted: number[] = [];
  let [bytes, reached] = [0, through];
  for (const { uid, size = 0 } of sizes.rows) {
    if (size > MAX_MESSAGE_BYTES) skip(uid, `is over the limit of ${MAX_MESSAGE_BYTES >> 20} MiB`);
    else if (wanted.length === 0 || bytes + size <= PAGE_BYTES) {
      wanted.push(uid);
      bytes += size;
    } else {
      reached = uid - 1;
      break;
    }
  }

  const bodies = await fetchEach(client, wanted, { source: true, internalDate: true });
  const empty = bodies.rows.filter(({ source }) => !source).map(({ uid }) => uid);
  const refused = [...sizes.refused, ...bodies.refused, ...empty].filter((uid) => uid <= reached);
  const owed = [...mark.owed.filter((uid) => !isRetry || uid > reached), ...refused].sort((a, b) => a - b);
  if (owed.length > MAX_OWED) throw new Error(`The server refused over ${MAX_OWED} messages in ${path}`);
  if (!isRetry) for (const uid of refused) skip(uid, "was refused by the server, and will be asked for again");
  found.messages = bodies.rows.flatMap(({ source, internalDate }): MimeMessage[] => {
    const time = new Date(internalDate ?? Number.NaN).getTime();
    return source ? [{ mime: source, direction, time: time >= 0 ? time : undefined }] : [];
  });
  Object.assign(mark, { last: Math.max(mark.last, reached), owed });
  return found;
}

/**
 * Searches closed ranges, since `n:*` gives the newest message even when n is past it, and would list a large mailbox
 * once for each page. A range widens as it crosses a gap.
 */
async function nextUids(client: ImapFlow, last: number, newest: number): Promise<{ uids: number[]; through: number }> {
  for (let [from, width] = [last + 1, PAGE_MESSAGES]; ; [from, width] = [from + width, width * 4]) {
    const to = Math.min(newest, from + width - 1);
    const uids = await searchUids(client, { uid: `${from}:${to}`, deleted: false, draft: false });
    const within = uids.filter((uid) => uid >= from && uid <= to).slice(0, PAGE_MESSAGES);
    if (within.length > 0 || to === newest) return { uids: within, through: within[PAGE_MESSAGES - 1] ?? to };
  }
}

/** One row for each message that still exists, by UID. A server refuses a whole FETCH for one damaged message. */
async function fetchEach(
  client: ImapFlow,
  uids: number[],
  query: Parameters<ImapFlow["fetch"]>[1],
): Promise<{ rows: FetchMessageObject[]; refused: number[] }> {
  if (uids.length === 0) return { rows: [], refused: [] };
  try {
    // A message's items may come in several responses, among those for flags that another client changed.
    const rows = new Map<number, FetchMessageObject>();
    for (const row of await client.fetchAll(uids.join(), query, { uid: true })) {
      rows.set(row.uid, { ...rows.get(row.uid), ...row });
    }
    return { rows: uids.flatMap((uid) => rows.get(uid) ?? []), refused: [] };
  } catch (error) {
    if (Object(error).responseStatus !== "NO") throw error;
    if (uids.length === 1) return { rows: [], refused: uids };
    const first = await fetchEach(client, uids.slice(0, uids.length >> 1), query);
    if (first.refused.length > MAX_OWED) throw error;
    const second = await fetchEach(client, uids.slice(uids.length >> 1), query);
    return { rows: [...first.rows, ...second.rows], refused: [...first.refused, ...second.refused] };
  }
}
