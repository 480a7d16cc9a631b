import type * as z from "zod/mini";
import type { IndexDatabase } from "../cache/database.ts";
import { citationOf, conversationOf } from "../records/citation.ts";
import { searchWordsOf } from "../records/words.ts";
import { addressIn, Conditions, isKnownAddress } from "./conditions.ts";
import type { QueryContext, QueryResult } from "./query.ts";
import type { resolveRequest } from "./requests.ts";
import type { ResultView } from "./result-page.ts";
import { matchOf, termsOf } from "./search-terms.ts";
import { isoTime, LABEL_CHARACTERS, label, partyView } from "./views.ts";

const MAX_CANDIDATES = 20;

type Candidate = () => ResultView;
/** A candidate's messages, and the newest of them. */
type Activity = { messages: number; time: number; id: number };

/** Who or what a text could mean. It never picks among several: a sender can give any name and any subject. */
export function resolve({ query, kind }: z.output<typeof resolveRequest>, { db, output }: QueryContext): QueryResult {
  const address = addressIn(query);
  const isAddress = kind !== "conversation" && isKnownAddress(db, address);
  const addresses = isAddress ? [address] : kind === "conversation" ? [] : addressesLike(db, query);
  const threads = isAddress || kind === "person" ? [] : threadsAbout(db, query);
  const candidates: Candidate[] = [
    ...addresses.map((each) => () => personView(db, each)),
    ...threads.map((each) => () => conversationView(db, each)),
  ];
  const shown = output.fill(candidates, MAX_CANDIDATES, LABEL_CHARACTERS, (candidate) => candidate());
  const status = ["none", "resolved"][candidates.length] ?? "ambiguous";
  return { isWhole: shown.length === candidates.length, about: { status } };
}

/** Those that have the very words come first, and then those most written to or from. */
function addressesLike(db: IndexDatabase, query: string): string[] {
  const words = searchWordsOf(query);
  // The words of an unknown address could all begin those of another.
  if (words.length === 0 || /\S@\S+\.\w/.test(query)) return [];
  const { sql, values } = new Conditions().beginning("words", words);
  const ranked = `SELECT address FROM names WHERE ${sql} GROUP BY address
    ORDER BY max(instr(words, ?) > 0) DESC, sum(uses) DESC, address LIMIT ${MAX_CANDIDATES + 1}`;
  return db.all<{ address: string }>(ranked, ...values, ` ${words.join(" ")} `).map(({ address }) => address);
}

function threadsAbout(db: IndexDatabase, query: string): number[] {
  const terms = termsOf(query.replace(/^(\s*(re|fwd?):)+/i, ""));
  if (terms.length === 0) return [];
  const sql = `SELECT thread FROM words CROSS JOIN messages ON id = words.rowid WHERE words MATCH ?
    GROUP BY thread ORDER BY max(time) DESC, thread LIMIT ${MAX_CANDIDATES + 1}`;
  return db.all<{ thread: number }>(sql, `title: (${matchOf(terms)})`).map(({ thread }) => thread);
}

function personView(db: IndexDatabase, address: string): ResultView {
  const named = db.get<{ name: string }>(
    "SELECT name FROM names WHERE address = ? ORDER BY name = '', uses DESC",
    address,
  );
  const activity = activityIn(db, "parties WHERE address = ?", address);
  return (characters) => ({ kind: "person", ...partyView({ address, name: named?.name }, characters), ...activity });
}

function conversationView(db: IndexDatabase, thread: number): ResultView {
  const first = db.get<{ subject: string }>("SELECT subject FROM messages WHERE thread = ? ORDER BY time, id", thread);
  const activity = activityIn(db, "messages WHERE thread = ?", thread);
  const conversation = conversationOf(thread);
  return (characters) => ({
    kind: "conversation",
    conversation,
    subject: label(first?.subject ?? "", characters),
    ...activity,
  });
}

function activityIn(
  db: IndexDatabase,
  rows: string,
  key: string | number,
): { messages: number; time: string; citation: string } {
  // SQLite takes `id` from the row that has the maximum.
  const { messages, time, id } = db.get(
    `SELECT count(*) AS messages, max(time) AS time, id FROM ${rows}`,
    key,
  ) as Activity;
  return { messages, time: isoTime(time), citation: citationOf(id) };
}
