// Messages and pages as results. Each text that their authors wrote is bounded, so any one of them fits any budget.

import type { JsonObject } from "../../../../../host-shared/base/values/json.ts";
import type { IndexedMessage } from "../cache/mail.ts";
import type { IndexedPage } from "../cache/pages.ts";
import { citationOf } from "../records/citation.ts";
import type { Party } from "../records/message.ts";

/** Of a subject, a name or an address. */
export const LABEL_CHARACTERS = 256;
const URL_CHARACTERS = 2000;
const CHARACTERS_A_RECIPIENT = 100;

/** That place, or the one after it if it is inside a character. */
export const wholeAt = (text: string, at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);

export function label(text: string, characters: number, most: number = LABEL_CHARACTERS): string {
  const end = wholeAt(text, Math.min(characters, most));
  return text.length <= end ? text : `${text.slice(0, end)}…`;
}

export const isoTime = (ms: number): string => new Date(ms).toISOString().replace(".000", "");

export const partyView = ({ address, name }: Party, characters: number): JsonObject => ({
  address: label(address, characters),
  name: name ? label(name, characters) : undefined,
});

export function messageHeading(message: IndexedMessage, characters: number): JsonObject {
  const { citation, conversation, time, direction, from, subject, attachmentCount } = message;
  return {
    citation,
    conversation,
    time: isoTime(time),
    direction,
    from: from && partyView(from, characters),
    subject: label(subject, characters),
    attachments: attachmentCount || undefined,
  };
}

export function pageHeading({ id, time, url, title }: IndexedPage, characters: number): JsonObject {
  const address = label(url, characters * 2, URL_CHARACTERS);
  return { citation: citationOf(id), time: isoTime(time), url: address, title: label(title, characters) };
}

export function messageView(message: IndexedMessage, characters: number, offset: number = 0): JsonObject {
  const room = Math.round(characters / CHARACTERS_A_RECIPIENT);
  const [to, cc] = [message.to.slice(0, room), message.cc.slice(0, room)];
  const views = (parties: Party[]): JsonObject[] | undefined =>
    parties.length > 0 ? parties.map((party) => partyView(party, characters)) : undefined;
  return {
    ...messageHeading(message, characters),
    to: views(to),
    cc: views(cc),
    moreRecipients: message.to.length + message.cc.length - to.length - cc.length || undefined,
    ...passage(message.text, characters, offset),
  };
}

/** `nextOffset` is where the text goes on, if it was cut. */
export function passage(text: string, characters: number, offset: number): JsonObject {
  const start = wholeAt(text, offset);
  const end = wholeAt(text, start + characters);
  return { offset: start || undefined, text: text.slice(start, end), nextOffset: end < text.length ? end : undefined };
}
