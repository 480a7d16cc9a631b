// An item's id is its step and its place there, so a citation means the same after any rebuild, and in an export.

import { failure } from "../../../../../host-shared/base/errors/failure.ts";

export const IDS_PER_STEP = 100_000;
/** A step's messages come first among its ids, and then its pages. */
export const MAX_BATCH_MESSAGES = 50_000;

export const messageId = (step: number, place: number): number => step * IDS_PER_STEP + place;
export const pageId = (step: number, place: number): number => messageId(step, MAX_BATCH_MESSAGES + place);
export const stepOf = (id: number): number => Math.floor(id / IDS_PER_STEP);
export const isPage = (id: number): boolean => id % IDS_PER_STEP >= MAX_BATCH_MESSAGES;

const numbersOf = (id: number): string => `${stepOf(id)}.${id % MAX_BATCH_MESSAGES}`;

/** `m12.3` is the fourth message of step 12, and `p40.0` the first page of step 40. */
export const citationOf = (id: number): string => `${isPage(id) ? "p" : "m"}${numbersOf(id)}`;
/** A conversation is named after the message of it that came first. */
export const conversationOf = (id: number): string => `t${numbersOf(id)}`;
export const attachmentOf = (message: number, place: number): string => `${citationOf(message)}/${place + 1}`;

/** The message or page that a citation or a conversation's name points at, and which attachment, if it says. */
export function parseCitation(
  typed: string,
  path: string,
): { id: number; attachment?: number; isConversation: boolean } {
  const [, kind, step, place, file] =
    /^([mpt])(\d{1,10})\.(\d{1,5})(?:\/(\d{1,6}))?$/.exec(typed.trim().toLowerCase()) ?? [];
  if (!kind || Number(place) >= MAX_BATCH_MESSAGES) {
    throw failure("invalid_input", { path, problem: "must come from an earlier answer, such as m12.3 or t12.0" });
  }
  const id = (kind === "p" ? pageId : messageId)(Number(step), Number(place));
  return { id, attachment: file === undefined ? undefined : Number(file) - 1, isConversation: kind === "t" };
}
