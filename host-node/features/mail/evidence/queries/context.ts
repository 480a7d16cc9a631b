import type * as z from "zod/mini";
import { failure } from "../../../../../host-shared/base/errors/failure.ts";
import type { IndexDatabase } from "../cache/database.ts";
import { horizonsOf } from "../cache/follower.ts";
import { type IndexedMessage, readMessage } from "../cache/mail.ts";
import { type IndexedPage, readIndexedPage } from "../cache/pages.ts";
import { citationOf, isPage, parseCitation, stepOf } from "../records/citation.ts";
import { readableBy } from "./conditions.ts";
import type { QueryContext, QueryResult } from "./query.ts";
import type { contextRequest } from "./requests.ts";
import { messageView, pageHeading, passage } from "./views.ts";

const DEFAULT_AROUND = 2;
/** Of the budget, for a long message that has neighbours. */
const CITED_SHARE = 0.6;
const WHOLE = Number.POSITIVE_INFINITY;

/** What a citation points at: a page, or a message among those before and after it in its conversation. */
export function context(request: z.output<typeof contextRequest>, reading: QueryContext): QueryResult {
  const { offset = 0, around = offset > 0 ? 0 : DEFAULT_AROUND } = request;
  const { db, output } = reading;
  const { id } = parseCitation(request.citation, "citation");
  const about = { cited: citationOf(id) };
  const isUncut = (): boolean => output.results.every(({ nextOffset }) => nextOffset === undefined);
  if (isPage(id)) {
    const page = pageFor(id, reading);
    output.add(
      (characters) => ({ ...pageHeading(page, characters), ...passage(page.text, characters, offset) }),
      WHOLE,
    );
    return { isWhole: isUncut(), about };
  }

  const cited = readMessage(db, id);
  if (!cited) throw absent(db, id);
  const [earlier, later] = [neighbours(db, cited, "<", around + 1), neighbours(db, cited, ">", around + 1)];
  const hasCompany = around > 0 && earlier.length + later.length > 0;
  output.add((characters) => messageView(cited, characters, offset), WHOLE, hasCompany ? CITED_SHARE : 1);
  const addNearest = (side: number[]): boolean => {
    const message = side[0] === undefined ? undefined : readMessage(db, side[0]);
    const isAdded =
      message && output.add((characters) => messageView(message, characters), Math.ceil(output.budget / 4));
    if (isAdded) side.shift();
    return Boolean(isAdded);
  };
  const wanted = 1 + Math.min(around, earlier.length) + Math.min(around, later.length);
  for (let distance = 0; distance < Math.min(around, wanted); distance++) {
    if (addNearest(earlier)) output.results.unshift(...output.results.splice(-1));
    addNearest(later);
  }
  const isWhole = output.results.length === wanted && isUncut();
  return { isWhole, about: { ...about, hasEarlier: earlier.length > 0, hasLater: later.length > 0 } };
}

/** Nearest first. */
function neighbours(db: IndexDatabase, { id, time }: IndexedMessage, side: "<" | ">", limit: number): number[] {
  const sorted = side === "<" ? "DESC" : "ASC";
  const sql = `SELECT id FROM messages WHERE thread = (SELECT thread FROM messages WHERE id = ?)
    AND (time, id) ${side} (?, ?) ORDER BY time ${sorted}, id ${sorted} LIMIT ?`;
  return db.all<{ id: number }>(sql, id, time, id, limit).map((row) => row.id);
}

/** Another's page is refused as one that does not exist is. */
function pageFor(id: number, reading: QueryContext): IndexedPage {
  const { sql, values } = readableBy(reading).add("id = ?", id);
  const page = reading.db.get(`SELECT 1 FROM pages WHERE ${sql}`, ...values) && readIndexedPage(reading.db, id);
  if (!page) throw absent(reading.db, id);
  return page as IndexedPage;
}

export function absent(db: IndexDatabase, id: number): Error {
  const horizon = horizonsOf(db)[isPage(id) ? "pages" : "mail"];
  const why = stepOf(id) < horizon ? `: the steps before ${horizon} were pruned` : " that you can read";
  return failure("not_found", { what: `${isPage(id) ? "page" : "message"} ${citationOf(id)}${why}` });
}
