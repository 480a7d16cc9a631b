// Incremental reading, as RFC 4549 section 4.3 has it. Mailboxes are opened with EXAMINE, so no flag can change.

import type { FetchMessageObject, FetchQueryObject, ImapFlow } from "imapflow";
import type { Page } from "../contract/provider.ts";
import { type Mailbox, searchUids } from "./imap.ts";

const PAGE_MESSAGES = 200;
const PAGE_BYTES = 8 << 20;
const MAX_MESSAGE_BYTES = 64 << 20;
/** More refusals than this are the server's trouble, and not a few damaged messages. */
const MAX_OWED = 20;
const ATTEMPTS = 2;
/** RFC 9051 has the keywords with a dollar. Thunderbird writes one without. */
const JUNK_FLAG = /^(?:\$?junk|\$phishing)$/i;

/** `last` is the highest UID that has been dealt with. The server refused those in `owed`, which are asked for again. */
type Mark = { path: string; validity: string; last: number; owed: number[] };

/** UIDs mean something only on their own server, for their own user. */
export type ImapPosition = { login: string; marks: Mark[] };

type Found = Required<Pick<Page, "messages" | "skipped">>;

/** A server fails a whole FETCH for one damaged message, and may hang up. Reading again gets past that message. */
export class FetchFailed extends Error {}

export class MailboxReader {
  /** How often each message has lately failed to come. */
  readonly #failures = new Map<string, number>();

  /** Lets the messages that are owed be asked for again. */
  forgive(): void {
    this.#failures.clear();
  }

  /** A page holds messages of one mailbox. It is complete only once a pass over them all finds nothing more. */
  async page(client: ImapFlow, mailboxes: Mailbox[], position: ImapPosition): Promise<Page> {
    const marks = new Map(position.marks.map((mark) => [mark.path, { ...mark }]));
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
      const hasMore = (): boolean => mark.last < newest || this.#nextOwed(mark) !== undefined;
      while (hasMore()) {
        const found = await (mark.last < newest
          ? this.#readNew(client, mailbox, mark, newest)
          : this.#readOwed(client, mailbox, mark));
        const isLast = mailbox === mailboxes.at(-1) && !hasMore();
        if (found.messages.length + found.skipped.length > 0) return page(found, isLast);
      }
    }
    return page({ messages: [], skipped: [] }, true);
  }

  /** Moves the mark past what it returns. A message that has failed before is asked for alone. */
  async #readNew(client: ImapFlow, mailbox: Mailbox, mark: Mark, newest: number): Promise<Found> {
    const { uids, through } = await nextUids(client, mark.last, newest);
    const [first = 0] = uids;
    if (this.#failuresOf(mark, first) >= ATTEMPTS) {
      if (mark.owed.length >= MAX_OWED) throw new Error(`The server refused over ${MAX_OWED} messages in ${mark.path}`);
      Object.assign(mark, { last: first, owed: [...mark.owed, first] });
      return {
        messages: [],
        skipped: [skipped(mark, first, "was refused by the server, and will be asked for again")],
      };
    }
    const suspect = uids.findIndex((uid) => this.#failuresOf(mark, uid) > 0);
    const chosen = suspect < 0 ? uids : uids.slice(0, suspect || 1);
    const { found, unread = uids[chosen.length] ?? through + 1 } = await this.#fetchPage(client, mailbox, mark, chosen);
    mark.last = unread - 1;
    return found;
  }

  async #readOwed(client: ImapFlow, mailbox: Mailbox, mark: Mark): Promise<Found> {
    const uid = this.#nextOwed(mark) as number;
    const { found } = await this.#fetchPage(client, mailbox, mark, await searchUids(client, { uid: String(uid) }));
    mark.owed = mark.owed.filter((other) => other !== uid);
    return found;
  }

  /** `unread` is the first UID that the page had no room for. */
  async #fetchPage(
    client: ImapFlow,
    { direction, isJunk }: Mailbox,
    mark: Mark,
    uids: number[],
  ): Promise<{ found: Found; unread?: number }> {
    const found: Found = { messages: [], skipped: [] };
    const wanted: number[] = [];
    let bytes = 0;
    let unread: number | undefined;
    for (const { uid, size = 0 } of await this.#fetch(client, mark, uids, "size")) {
      if (size > MAX_MESSAGE_BYTES) found.skipped.push(skipped(mark, uid, `is over ${MAX_MESSAGE_BYTES >> 20} MiB`));
      else if (wanted.length === 0 || bytes + size <= PAGE_BYTES) {
        wanted.push(uid);
        bytes += size;
      } else {
        unread = uid;
        break;
      }
    }
    for (const { source, internalDate = "", flags = [] } of await this.#fetch(client, mark, wanted, "source")) {
      const time = new Date(internalDate).getTime();
      const junk = isJunk || [...flags].some((flag) => JUNK_FLAG.test(flag));
      found.messages.push({ mime: source as Buffer, direction, junk, time: time >= 0 ? time : undefined });
    }
    return { found, unread };
  }

  /** One row for each message, in the order of `uids`. */
  async #fetch(client: ImapFlow, mark: Mark, uids: number[], item: "size" | "source"): Promise<FetchMessageObject[]> {
    const query: FetchQueryObject = { [item]: true, internalDate: item === "source", flags: item === "source" };
    const rows = new Map<number, FetchMessageObject>();
    let failure: unknown;
    try {
      // A message's items may come in several responses, among those for flags that another client changed.
      for await (const row of uids.length > 0 ? client.fetch(uids.join(), query, { uid: true }) : []) {
        rows.set(row.uid, { ...rows.get(row.uid), ...row });
      }
    } catch (error) {
      failure = error;
    }
    // A server that fails a message may give it as empty. One that was expunged is not found by the next search.
    const lacking = uids.find((uid) => {
      const row = rows.get(uid);
      return !row || (item === "source" && !(failure ? row.source?.length : row.source));
    });
    if (lacking === undefined) {
      if (failure) throw failure;
      return uids.flatMap((uid) => rows.get(uid) ?? []);
    }
    this.#failures.set(keyOf(mark, lacking), this.#failuresOf(mark, lacking) + 1);
    throw new FetchFailed();
  }

  #nextOwed(mark: Mark): number | undefined {
    return mark.owed.find((uid) => this.#failuresOf(mark, uid) === 0);
  }

  #failuresOf(mark: Mark, uid: number): number {
    return this.#failures.get(keyOf(mark, uid)) ?? 0;
  }
}

const keyOf = ({ path, validity }: Mark, uid: number): string => `${uid} ${validity} ${path}`;

const skipped = ({ path }: Mark, uid: number, problem: string): Found["skipped"][number] => ({
  where: `${path}, UID ${uid}`,
  problem: `The message ${problem}.`,
});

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
