// A reply as it is sealed, reviewed and sent. A generator gives its text and nothing else.

import { createHash, randomUUID } from "node:crypto";
import { failure } from "../../../../host-shared/base/errors/failure.ts";
import type { Hash } from "../../../../host-shared/base/values/json.ts";
import type { StoredMessage } from "../evidence/records/message.ts";
import { MESSAGE_ID } from "../providers/contract/outgoing.ts";
import { clipMessage } from "./context.ts";
import { comparable, domainOf, type Round } from "./state.ts";

const MAX_TEXT = 20_000;
const MAX_SUBJECT = 500;
const MAX_REFERENCES = 20;
/** A review shows format characters as escapes, and these not at all, so they could hide other mail. */
const UNSEEN = /(?!\p{Cf}|\ufe0f)\p{DI}/gu;
/** Emoji and Persian need two in a row at most. */
const SURPLUS_JOINERS = /(?<=[\p{Join_Control}\p{VS}]{2})[\p{Join_Control}\p{VS}]/gu;

export type ReplyDraft = {
  kind: "reply";
  round: string;
  source: string;
  from: string;
  to: string;
  subject: string;
  text: string;
  messageId: string;
  references: string[];
};

/** With plain line breaks and no other controls, so that what is reviewed is what is read. Empty if there is none. */
export function cleanDraftText(given: unknown): string {
  if (typeof given !== "string") throw failure("invalid_input", { path: "text", problem: "must be the reply's text" });
  if (given.length > MAX_TEXT)
    throw failure("limit_exceeded", { what: "A reply", limit: MAX_TEXT, unit: "characters" });
  return given
    .toWellFormed()
    .replace(/\r\n?/g, "\n")
    .replace(/(?![\n\t])\p{Cc}/gu, "")
    .replace(UNSEEN, "")
    .replace(SURPLUS_JOINERS, "")
    .trim();
}

export function composeDraft(round: Round, answered: StoredMessage, from: string, text: string): ReplyDraft {
  const topic = clipMessage(answered.subject.replace(/[\s\p{Cc}]+/gu, " ").trim(), MAX_SUBJECT);
  const ids = [...answered.references, answered.messageId ?? ""].filter((id) => MESSAGE_ID.test(id));
  return {
    kind: "reply",
    round: round.id,
    source: round.source,
    from,
    to: round.sender,
    subject: /^re:/i.test(topic) ? topic : `Re: ${topic}`.trim(),
    text,
    messageId: `${randomUUID()}${domainOf(comparable(from))}`,
    // The first names the thread, and the last few place the reply in it.
    references: ids.filter((_, at) => at === 0 || at > ids.length - MAX_REFERENCES),
  };
}

/** The SHA-256 of its canonical JSON. */
export const draftDigest = (draft: ReplyDraft): Hash =>
  createHash("sha256")
    .update(JSON.stringify(draft, Object.keys(draft).sort()))
    .digest("hex");
