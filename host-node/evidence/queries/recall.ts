import type * as z from "zod/mini";
import { type IndexedMessage, readMessage } from "../cache/mail.ts";
import type { recallRequest } from "../requests.ts";
import { Conditions, personNamed, threadNamed } from "./conditions.ts";
import type { Found, Reading } from "./query.ts";
import { messageView } from "./views.ts";

const DEFAULT_LIMIT = 20;

type Place = { time: number; id: number };

/** Messages in order of time. Each page is one walk along an index, so it costs the same in a vault of any size. */
export function recall(request: z.output<typeof recallRequest>, reading: Reading<Place>): Found<Place> {
  const { conversation, person, direction, limit = DEFAULT_LIMIT } = request;
  const { order = conversation === undefined ? "newest" : "oldest" } = request;
  const { db, sheet, place, now, endId } = reading;
  // A `+` keeps SQLite from choosing that column's index.
  const walksParties = person !== undefined && conversation === undefined;
  const walked = walksParties ? "p" : "m";
  // The walk must begin at a cursor's place, and SQLite would begin it at the period's edge.
  const period = place ? { ...request, [order === "oldest" ? "since" : "until"]: undefined } : request;
  const where = new Conditions().add(`+${walked}.id < ?`, endId).within(`${walked}.time`, period, now);
  if (conversation !== undefined) where.add("thread = ?", threadNamed(db, conversation, "conversation"));
  if (person !== undefined) where.add("address = ? AND p.time = m.time AND p.id = m.id", personNamed(db, person));
  if (direction) where.add(`${(conversation ?? person) === undefined ? "" : "+"}direction = ?`, direction);
  const [beyond, sorted] = order === "oldest" ? [">", "ASC"] : ["<", "DESC"];
  if (place) where.add(`(${walked}.time, ${walked}.id) ${beyond} (?, ?)`, place.time, place.id);

  const tables = walksParties
    ? "parties p CROSS JOIN messages m"
    : `messages m${person === undefined ? "" : " CROSS JOIN parties p"}`;
  const sql = `SELECT m.time, m.id FROM ${tables} WHERE ${where.sql}
    ORDER BY ${walked}.time ${sorted}, ${walked}.id ${sorted} LIMIT ?`;
  const rows = db.all<Place>(sql, ...where.values, limit + 1);
  // A long message takes about an eighth of the budget.
  const shown = sheet.fill(rows, limit, Math.ceil(sheet.budget / 2), ({ id }) => {
    const message = readMessage(db, id) as IndexedMessage;
    return (characters) => messageView(message, characters);
  });
  const isWhole = shown.length === rows.length;
  return { isWhole, next: isWhole ? undefined : shown.at(-1) };
}
