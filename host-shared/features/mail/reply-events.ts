// What the Reply Runtime's steps say.

import type { Effect } from "../../base/values/entry.ts";
import { printable } from "../../base/values/printable.ts";
import type { EventKind, Happening } from "../../proof/audit/event.ts";
import { at, itemsOf, type Loose, phrase, quoteValue, some, word } from "../../proof/audit/loose-json.ts";

type Say = (request: Loose, result: Loose) => string;

const replyIn = (request: Loose): string => `reply ${word(at(request, "round"))} to ${word(at(request, "to"))}`;

const armed: Say = (request) =>
  `replies to ${some(at(request, "senders"))} from ${some(at(request, "accounts"), (each) => word(at(each, "source")))}, ` +
  `drafted by ${phrase("agent ", at(request, "agent")) || "the model"}, at most ${word(at(request, "dailyCap"))} a day`;

const switched: Say = (request) =>
  `replies to ${word(at(request, "mode"))} mode${phrase(", trusting agent ", at(request, "trustAgent"))}`;

const collected: Say = (request) =>
  some(at(request, "messages"), (each) => {
    const message = `${word(at(each, "citation"))} from ${word(at(each, "sender"))} for reply ${word(at(each, "round"))}`;
    return `${message}${phrase(", making stale ", at(each, "stales"))}`;
  });

const prepared: Say = (request, result) =>
  `${replyIn(request)}, by ${ours(at(request, "by"))}, in ${word(at(request, "mode"))} mode${phrase(", since ", at(request, "held"), ours)}, ` +
  `digest ${word(at(request, "digest"), 12)}${phrase(": ", at(result, "text"), (text) => quoteValue(text, 160))}`;

const proven: Say = (request, result) =>
  `${replyIn(request)} as completed${phrase(", with the proof ", at(result, "proof"), quoteValue)}`;

/** The runtime's own words need no quotes, unless an export has put something else there. */
const ours = (words: Loose): string => quoteValue(words, 200).replace(/^"([^"]*)"$/, "$1");

const STEPS = new Map<string, [EventKind, Say]>([
  ["reply.arm", ["armed", armed]],
  ["reply.disarm", ["disarmed", (request) => `replies${phrase(", since ", at(request, "why"), ours)}`]],
  ["reply.mode", ["switched", switched]],
  ["reply.collect", ["collected", collected]],
  ["reply.offer", ["asked", (request) => `agent ${word(at(request, "agent"))} to draft ${replyIn(request)}`]],
  [
    "reply.generate",
    ["called", (request) => `the model for ${replyIn(request)}, showing it ${some(at(request, "citations"))}`],
  ],
  ["reply.prepare", ["prepared", prepared]],
  [
    "reply.close",
    ["closed", (request) => `${replyIn(request)} as ${word(at(request, "status"))}: ${ours(at(request, "why"))}`],
  ],
  ["reply.send", ["settled", proven]],
  ["reply.reconcile", ["rechecked", proven]],
]);

/** Undefined for any other action, and for a failure that the usual words fit. */
export function replyEvent({ action, request, error }: Effect, answer: Loose): Happening | undefined {
  const step = STEPS.get(action);
  if (!step) return undefined;
  if (error === undefined) return { kind: step[0], text: step[1](request, at(answer, "result")), change: true };
  const data = at(answer, "error", "data");
  if (error === "approval_required") {
    return { kind: "held", text: `${replyIn(request)} for approval${phrase(" ", at(data, "id"))}`, change: false };
  }
  if (error !== "reply_failed" && error !== "reply_unknown") return undefined;
  const status = error === "reply_failed" ? "failed" : "unknown";
  const text = `${replyIn(request)} as ${status}${phrase(": ", at(data, "reason"), (reason) => quoteValue(reason, 240))}`;
  return { kind: step[0], text, change: true };
}

/** A sealed reply, exactly. Its text is indented, so that nothing in it can pose as a header. */
export function describeReply(draft: Loose): string {
  const field = (name: string): string => String(at(draft, name));
  const lines = [
    `Reply ${field("round")} to ${field("to")}`,
    ...(at(draft, "held") === undefined ? [] : [`Held for review: ${field("held")}`]),
    `From: ${field("from")} (${field("source")})`,
    `Subject: ${field("subject")}`,
    ...itemsOf(at(draft, "references"))
      .slice(-1)
      .map((id) => `In-Reply-To: <${id}>`),
    "Text:",
    ...field("text")
      .split("\n")
      .map((line) => `  ${line}`),
  ];
  return lines.map(printable).join("\n");
}
