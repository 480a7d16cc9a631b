// What a call to evidence says: the mail that was added, what was looked for, and the citations that were shown.

import type { Effect } from "../../base/values/entry.ts";
import { count } from "../../base/values/wording.ts";
import type { Happening } from "../../proof/audit/event.ts";
import { at, itemsOf, type Loose, phrase, quoteValue, some, word } from "../../proof/audit/loose-json.ts";

const QUESTIONS = new Map([
  ["evidence.search", "searching evidence"],
  ["evidence.resolve", "resolving a name"],
  ["evidence.recall", "recalling mail"],
  ["evidence.context", "reading evidence"],
  ["evidence.attachments", "listing attachments"],
]);

const FILTERS = Object.entries({
  query: " for ",
  citation: " at ",
  name: " named ",
  conversation: " in ",
  person: " with ",
  direction: " going ",
  since: " since ",
  until: " until ",
});

export const readsEvidence = (action: string): boolean => QUESTIONS.has(action);

/** Undefined for any other action, and for a failure. */
export function evidenceEvent({ action, request, error }: Effect, answer: Loose, lost?: string): Happening | undefined {
  if (error !== undefined) return undefined;
  const result = at(answer, "result");
  if (action === "evidence.add") return { kind: "added", text: sayBatch(request), change: true };
  if (action === "evidence.export") {
    const file = lost ?? `as ${quoteValue(at(result, "path"), 200)}, with the hash ${word(at(result, "hash"))}`;
    return { kind: "did", text: `save the attachment ${word(at(request, "citation"))} ${file}`, change: true };
  }
  const question = QUESTIONS.get(action);
  if (!question) return undefined;
  const filters = FILTERS.map(([field, words]) => phrase(words, at(request, field), quoteValue)).join("");
  const results = itemsOf(at(result, "results"));
  const shown = results.length > 0 ? some(results, (each) => word(at(each, "citation")), 8) : "nothing";
  const continued = at(request, "cursor") === undefined ? "" : ", continued";
  return { kind: "saw", text: `${lost ?? shown}, ${question}${filters}${continued}`, change: false };
}

function sayBatch(request: Loose): string {
  const [messages = 0, duplicates, skipped] = ["messages", "duplicates", "skipped"].map(
    (field) => Number(word(at(request, field))) || 0,
  );
  const others = [duplicates && `${duplicates} already there`, skipped && `${skipped} unreadable`].filter(Boolean);
  return [`${count(messages, "message")} from ${quoteValue(at(request, "source"), 200)}`, ...others].join(", ");
}
