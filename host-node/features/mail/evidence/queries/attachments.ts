import type * as z from "zod/mini";
import { failure } from "../../../../../host-shared/base/errors/failure.ts";
import type { Hash } from "../../../../../host-shared/base/values/json.ts";
import type { IndexDatabase } from "../cache/database.ts";
import { threadOf } from "../cache/threads.ts";
import { attachmentOf, parseCitation } from "../records/citation.ts";
import { searchWordsOf } from "../records/words.ts";
import { Conditions, threadNamed } from "./conditions.ts";
import { absent } from "./context.ts";
import type { QueryContext, QueryResult } from "./query.ts";
import type { attachmentsRequest } from "./requests.ts";
import { isoTime, LABEL_CHARACTERS, label } from "./views.ts";

const DEFAULT_LIMIT = 20;

type Place = { message: number; place: number };

export type IndexedAttachment = Place & {
  name: string;
  type: string;
  size: number;
  hash: Hash;
  pack: Hash;
  start: number;
};

/** Those of the messages that were added last come first. */
export function attachments(
  request: z.output<typeof attachmentsRequest>,
  reading: QueryContext<Place>,
): QueryResult<Place> {
  const { citation, name = "", limit = DEFAULT_LIMIT } = request;
  const { db, output, place: last } = reading;
  const where = (citation === undefined ? new Conditions() : citedBy(db, citation)).beginning(
    "words",
    searchWordsOf(name),
  );
  if (last) where.add("message <= ? AND (message < ? OR place > ?)", last.message, last.message, last.place);
  const sql = `SELECT attachments.*, time FROM attachments JOIN messages ON id = message WHERE ${where.sql}
    ORDER BY message DESC, place LIMIT ?`;
  const rows = db.all<IndexedAttachment & { time: number }>(sql, ...where.values, limit + 1);
  const shown = output.fill(rows, limit, LABEL_CHARACTERS, (row) => (characters) => ({
    citation: attachmentOf(row.message, row.place),
    time: isoTime(row.time),
    name: label(row.name, characters),
    type: label(row.type, characters),
    size: row.size,
    hash: row.hash,
  }));
  const isWhole = shown.length === rows.length;
  return { isWhole, next: isWhole ? undefined : shown.at(-1) };
}

/** A message's own citation will do, if it has just one. */
export function attachmentCited(db: IndexDatabase, citation: string): IndexedAttachment {
  const { sql, values } = citedBy(db, citation);
  const [only, another] = db.all<IndexedAttachment>(`SELECT * FROM attachments WHERE ${sql} LIMIT 2`, ...values);
  if (!only) throw failure("not_found", { what: `attachment at ${citation.trim()}` });
  if (!another) return only;
  const problem = `has several attachments. Name one, such as ${attachmentOf(only.message, only.place)}`;
  throw failure("invalid_input", { path: citation.trim(), problem });
}

function citedBy(db: IndexDatabase, citation: string): Conditions {
  const { id, attachment, isConversation } = parseCitation(citation, "citation");
  const where = new Conditions();
  if (isConversation) {
    return where.add("message IN (SELECT id FROM messages WHERE thread = ?)", threadNamed(db, citation, "citation"));
  }
  if (threadOf(db, id) === undefined) throw absent(db, id);
  where.add("message = ?", id);
  return attachment === undefined ? where : where.add("place = ?", attachment);
}
