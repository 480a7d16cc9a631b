// A reply that is over its tool's budget reaches a model in parts.

import * as z from "zod/mini";
import type { Actor } from "../base/values/entry.ts";
import type { Cursors } from "./cursors.ts";
import { tool } from "./tool.ts";

/** Few enough that JSON with hashes in it stays within its budget. */
const BYTES_PER_TOKEN = 2;
const READ_MORE = { id: "result.more", mcp: "read_more" };

type Place = { text: string; start: number; budget: number };

/** The text from `start` that fits the budget, under a line that says which part it is and how to get the next. */
export function partOf(place: Place, actor: Actor, cursors: Cursors): string {
  const { text, start, budget } = place;
  // Leaves room for that line, and never ends inside a character.
  const room = new Uint8Array((budget - 50) * BYTES_PER_TOKEN);
  const end = start + new TextEncoder().encodeInto(text.slice(start, start + room.length + 1), room).read;
  if (start === 0 && end === text.length) return text;
  const part = `part: characters ${start} to ${end} of ${text.length}`;
  if (end === text.length) return `${part}\n${text.slice(start)}`;
  const cursor = cursors.issue({ tool: READ_MORE.id, actor }, { ...place, start: end }, start === 0 ? text.length : 0);
  return `${part}; next: ${READ_MORE.mcp} ${JSON.stringify({ cursor })}\n${text.slice(start, end)}`;
}

export const readMore = tool({
  ...READ_MORE,
  summary: "Get the next part of a reply that names this tool.",
  input: z.strictObject({ cursor: z.string() }),
  output: z.string(),
  pack: "standard",
  role: "agent",
  risk: "read",
  replay: "safe",
  trust: "untrusted",
  budget: "caller",
  handle({ cursor }, { actor, cursors }) {
    return { data: partOf(cursors.resume<Place>(cursor, { tool: READ_MORE.id, actor }).place, actor, cursors) };
  },
  text: (part) => part,
});
