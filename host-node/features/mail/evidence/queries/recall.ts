import type * as z from "zod/mini";
import { type IndexedMessage, readMessage } from "../cache/mail.ts";
import { Conditions, personNamed, threadNamed } from "./conditions.ts";
import type { QueryContext, QueryResult } from "./query.ts";
import type { recallRequest } from "./requests.ts";
import { messageView } from "./views.ts";

const DEFAULT_LIMIT = 20;

type Place = { time: number; id: number };

/** Messages in order of time. Any filters begin an index that is in that order, so a page costs the same at any size. */
export function recall(request: z.output<typeof recallRequest>, reading: QueryContext<Place>): QueryResult<Place> {
  const { conversation, person, direction, limit = DEFAULT_LIMIT } = request;
  const { order = conversation === undefined ? "newest" : "oldest" } = request;
  const { db, output, place, now, endId } = reading;
  // The walk must begin at a cursor's place, and SQLite would begin it at the period's edge.
  const period = place ? { ...request, [order === "oldest" ? "since" : "until"]: undefined } : request;
  // The `+` keeps SQLite from walking by id.
  const where = new Conditions().add("+id < ?", endId).within("time", period, now);
  if (conversation !== undefined) where.add("thread = ?", threadNamed(db, conversation, "conversation"));
  if (person !== undefined) where.add("address = ?", personNamed(db, person));
  const [beyond, sorted] = order === "oldest" ? [">", "ASC"] : ["<", "DESC"];
  if (place) where.add(`(time, id) ${beyond} (?, ?)`, place.time, place.id);

  const walk = `SELECT time, id FROM ${person === undefined ? "messages" : "parties"} WHERE direction = ? AND ${where.sql}`;
  const directions = direction ? [direction] : ["in", "out"];
  const sql = `${directions.map(() => walk).join(" UNION ALL ")} ORDER BY time ${sorted}, id ${sorted} LIMIT ?`;
  const rows = db.all<Place>(sql, ...directions.flatMap((each) => [each, ...where.values]), limit + 1);
  // A long message takes about an eighth of the budget.
  const shown = output.fill(rows, limit, Math.ceil(output.budget / 2), ({ id }) => {
    const message = readMessage(db, id) as IndexedMessage;
    return (characters) => messageView(message, characters);
  });
  const isWhole = shown.length === rows.length;
  return { isWhole, next: isWhole ? undefined : shown.at(-1) };
}
