// The words for other servers' tools, for every host. Arguments, results and definitions are recorded as JSON text.

import type { Effect } from "../../base/values/entry.ts";
import type { Json } from "../../base/values/json.ts";
import { printable } from "../../base/values/printable.ts";
import { count } from "../../base/values/wording.ts";
import { faultEvent } from "../../proof/audit/effect-events.ts";
import type { Happening } from "../../proof/audit/event.ts";
import { at, clip, itemsOf, type Loose, phrase, quoteValue, some, word } from "../../proof/audit/loose-json.ts";
import type { Wording } from "../../proof/audit/wording.ts";
import "./errors.ts";

const targetOf = (call: Loose): string => `${word(at(call, "server"))}.${word(at(call, "tool"))}`;

function parsed(text: Loose): Loose {
  try {
    return JSON.parse(String(text));
  } catch {
    return undefined;
  }
}

/** One line. The arguments are shown as they were written, since parsing would round their numbers. */
export function sayCall(call: Loose): string {
  const text = at(call, "arguments");
  return `${targetOf(call)} ${parsed(text) === undefined ? quoteValue(text) : printable(clip(String(text), 200))}`;
}

function sayBlock(block: Json): string {
  if (at(block, "type") === "text") return quoteValue(at(block, "text"), 200);
  const detail = at(block, "uri") ?? at(block, "resource", "uri") ?? at(block, "mimeType");
  return `${word(at(block, "type"))}${phrase(" ", detail)}`;
}

function callEvents({ request, error, operations }: Effect, answer: Loose, lost?: string): Happening[] {
  const change = operations.length > 0;
  const called = { kind: change || error === undefined ? "called" : "tried", text: sayCall(request), change };
  if (error !== undefined)
    return [called, faultEvent(targetOf(request), word(error), at(answer, "error"), change, lost)];
  const result = parsed(at(answer, "result", "json"));
  const content = some(at(result, "content"), sayBlock) || quoteValue(at(result, "structuredContent"), 200);
  const text = lost ?? `${at(result, "isError") === true ? "an error: " : ""}${content}`;
  return [called, { kind: "got back", text, change, failed: at(result, "isError") === true || undefined }];
}

function sayPins(result: Loose): string {
  const tools = itemsOf(at(result, "tools"));
  const readOnly = some(at(result, "readOnly"), word, 64);
  return `${count(tools.length, "tool")}${readOnly && `, accepting as read-only ${readOnly}`}`;
}

function events(effect: Effect, answer: Loose, lost?: string): Happening[] | undefined {
  const { action, request, error } = effect;
  if (action === "server.call") return callEvents(effect, answer, lost);
  if (error !== undefined) return undefined;
  const [server, result] = [`the server ${word(at(request, "name"))}`, at(answer, "result")];
  const happened = (kind: string, text: string): Happening[] => [{ kind, text, change: true }];
  if (action === "server.add") return happened("added", `${server}, pinning ${lost ?? sayPins(result)}`);
  if (action === "server.pin") return happened("pinned", `for ${server} ${lost ?? sayPins(result)}`);
  return action === "server.remove" ? happened("removed", server) : undefined;
}

function describeCall(detail: Loose): string {
  const difference = itemsOf(at(detail, "difference")).map((line) => `  ${line}`);
  const warning = [
    "This tool is not as it was pinned:",
    ...difference,
    `An approval covers this call alone. To accept the tool: counterfoil server pin ${word(at(detail, "server"))}`,
  ];
  const call = `${targetOf(detail)} ${at(detail, "arguments")}`.split("\n");
  return [...(difference.length > 0 ? warning : []), ...call].map(printable).join("\n");
}

export const toolsWording: Wording = {
  events,
  // A call that changes anything is written ahead, and counts as a change for that.
  onlyReads: (action) => action === "server.call",
  requests: { tool: describeCall },
};
