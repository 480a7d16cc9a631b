// Messages that mention one message id, as their own or as a reference, are one conversation.

import type { SealedMessage } from "../records/batch.ts";
import type { IndexDatabase } from "./database.ts";

/** The thread for a new message. Where it links several, they become the oldest of them. */
export function joinThread(db: IndexDatabase, id: number, { messageId, references }: SealedMessage): number {
  const threads = new Set<number>();
  for (const name of new Set([messageId, ...references])) {
    if (!name) continue;
    const known = db.get<{ thread: number }>(
      "SELECT thread FROM mentions JOIN messages ON id = message WHERE name = ?",
      name,
    );
    if (known) threads.add(known.thread);
    else db.run("INSERT INTO mentions VALUES (?, ?)", name, id);
  }
  const [oldest = id, ...others] = [...threads].sort((a, b) => a - b);
  for (const other of others) {
    db.run("UPDATE messages SET thread = ? WHERE thread = ?", oldest, other);
    db.run("UPDATE parties SET thread = ? WHERE thread = ?", oldest, other);
  }
  return oldest;
}

/** The thread that a message is in now. A conversation's name is a message's, so it outlives a merge. */
export const threadOf = (db: IndexDatabase, message: number): number | undefined =>
  db.get<{ thread: number }>("SELECT thread FROM messages WHERE id = ?", message)?.thread;
