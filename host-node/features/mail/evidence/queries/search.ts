import type * as z from "zod/mini";
import { failure } from "../../../../../host-shared/base/errors/failure.ts";
import type { IndexDatabase } from "../cache/database.ts";
import { type IndexedMessage, readMessage } from "../cache/mail.ts";
import { type IndexedPage, readIndexedPage } from "../cache/pages.ts";
import { IDS_PER_STEP, isPage, MAX_BATCH_MESSAGES } from "../records/citation.ts";
import { Conditions, personNamed, readableBy, threadNamed } from "./conditions.ts";
import type { QueryContext, QueryResult } from "./query.ts";
import type { searchRequest } from "./requests.ts";
import type { ResultView } from "./result-page.ts";
import { bestPlace, matchOf, patternsOf, snippetAt, termsOf } from "./search-terms.ts";
import { messageHeading, pageHeading } from "./views.ts";

const DEFAULT_LIMIT = 10;
const SNIPPET_CHARACTERS = 180;
/** A match further into its text than this comes with the offset to read from. */
const FAR_CHARACTERS = 1000;
/** A word counts most in a subject or title, and then in names and addresses. */
const RANK = "bm25(words, 4, 2, 1)";

type Request = z.output<typeof searchRequest>;

/** The ids that have been shown. New mail changes every score, so a count of them would not say where to go on. */
type Place = number[];

export function search(request: Request, reading: QueryContext<Place>): QueryResult<Place> {
  const { query, limit = DEFAULT_LIMIT } = request;
  const { db, output, place = [], endId } = reading;
  if (query === undefined) throw failure("invalid_input", { path: "query", problem: "is required" });
  const terms = termsOf(query);
  const where = filtersOf(request, reading);
  if (terms.length === 0) return { isWhole: true };
  if (place.length > 0)
    where.add("rowid < ? AND +rowid NOT IN (SELECT value FROM json_each(?))", endId, JSON.stringify(place));

  const sql = `SELECT rowid AS id FROM words WHERE words MATCH ? AND ${where.sql} ORDER BY ${RANK}, rowid DESC LIMIT ?`;
  const ids = db.all<{ id: number }>(sql, matchOf(terms), ...where.values, limit + 1).map(({ id }) => id);
  const patterns = patternsOf(terms);
  const shown = output.fill(ids, limit, SNIPPET_CHARACTERS, (id) => hitView(db, id, patterns));
  const isWhole = shown.length === ids.length;
  return { isWhole, next: isWhole ? undefined : [...place, ...shown] };
}

export const searchesPages = ({ kind, conversation, person, direction }: Request): boolean =>
  kind !== "message" && (conversation ?? person ?? direction) === undefined;

/** With no filter, no match is looked up in another table, unless it is a page that the asker may not have read. */
function filtersOf(request: Request, reading: QueryContext<Place>): Conditions {
  const { kind, conversation, person, direction } = request;
  const { db, now } = reading;
  const mail = new Conditions().within("m.time", request, now);
  if (conversation !== undefined) mail.add("thread = ?", threadNamed(db, conversation, "conversation"));
  if (direction) mail.add("direction = ?", direction);
  if (person !== undefined) {
    const isParty =
      "EXISTS (SELECT 1 FROM parties WHERE (address, direction, time, id) = (?, m.direction, m.time, m.id))";
    mail.add(isParty, personNamed(db, person));
  }
  if (kind === "page") mail.add("FALSE");
  const pages = readableBy(reading).within("time", request, now);
  if (!searchesPages(request)) pages.add("FALSE");

  if (mail.isEmpty && pages.isEmpty) return new Conditions();
  const passes = (table: string, { isEmpty, sql }: Conditions): string =>
    isEmpty ? "TRUE" : `EXISTS (SELECT 1 FROM ${table} WHERE id = words.rowid AND ${sql})`;
  const isMail = `words.rowid % ${IDS_PER_STEP} < ${MAX_BATCH_MESSAGES}`;
  const either = `iif(${isMail}, ${passes("messages m", mail)}, ${passes("pages", pages)})`;
  return new Conditions().add(either, ...mail.values, ...pages.values);
}

function hitView(db: IndexDatabase, id: number, patterns: RegExp[]): ResultView {
  const hit = isPage(id) ? (readIndexedPage(db, id) as IndexedPage) : (readMessage(db, id) as IndexedMessage);
  const place = bestPlace(hit.text, patterns, SNIPPET_CHARACTERS / 2);
  return (characters) => ({
    ...("url" in hit ? pageHeading(hit, characters) : messageHeading(hit, characters)),
    snippet: snippetAt(hit.text, place, characters),
    offset: place > FAR_CHARACTERS ? place - SNIPPET_CHARACTERS : undefined,
  });
}
