// Stored secrets stay out of blobs and answers, however a message spells one.

import { BoundedMap } from "../../../../../host-shared/base/bounded-map.ts";
import { utf8 } from "../../../../../host-shared/base/values/json.ts";
import type { Keyring } from "../../../../../host-shared/net/secrets/keyring.ts";
import { MIN_SECRET_BYTES } from "../../../../../host-shared/net/secrets/redactor.ts";
import {
  inBase64,
  replaceSpellings,
  type Spellings,
  spellingsOf,
} from "../../../../../host-shared/net/secrets/spellings.ts";
import type { Attachment, IncomingMessage } from "./message.ts";

export type SpelledSecret = { label: string; spellings: Spellings };

/** Replacing bytes in any other file would break it. */
const TEXTUAL = /^(?:text|message)\/|(?:json|[/+]xml)\b/i;

const compiled = new BoundedMap<Spellings>(4096);

/** The longest first, since one may hold another. */
export const secretsIn = (keyring: Keyring): SpelledSecret[] =>
  keyring
    .needles()
    .filter(({ text }) => utf8(text).length >= MIN_SECRET_BYTES)
    .sort((a, b) => b.text.length - a.text.length)
    .flatMap(({ label, text, anyCase }) => [
      { label, spellings: compile(text, true, anyCase) },
      ...inBase64(text).map((encoded) => ({ label, spellings: compile(encoded, false, false) })),
    ]);

function compile(text: string, everyCharacter: boolean, anyCase?: boolean): Spellings {
  const key = `${everyCharacter} ${text}`;
  const spellings = compiled.get(key) ?? spellingsOf(text, [utf8], everyCharacter, anyCase);
  compiled.set(key, spellings);
  return spellings;
}

export const conceal = (given: string, secrets: SpelledSecret[]): string =>
  secrets.reduce((text, { label, spellings }) => replaceSpellings(text, spellings, `[secret ${label}]`), given);

export function concealIn<Message extends { subject: string; text: string }>(
  messages: Message[],
  keyring: Keyring,
): Message[] {
  const secrets = secretsIn(keyring);
  return messages.map((each) => ({
    ...each,
    subject: conceal(each.subject, secrets),
    text: conceal(each.text, secrets),
  }));
}

/** For mail that is about to be sealed, with its attachments. */
export function concealInIncoming(messages: IncomingMessage[], keyring: Keyring): IncomingMessage[] {
  const secrets = secretsIn(keyring);
  if (secrets.length === 0) return messages;
  return concealIn(messages, keyring).map((each) => ({
    ...each,
    attachments: each.attachments.map((attachment) => concealInAttachment(attachment, secrets)),
  }));
}

function concealInAttachment({ name, type, bytes }: Attachment, secrets: SpelledSecret[]): Attachment {
  const text = TEXTUAL.test(type) ? Buffer.from(bytes).toString("latin1") : "";
  const concealed = conceal(text, secrets);
  return { name: conceal(name, secrets), type, bytes: concealed === text ? bytes : Buffer.from(concealed, "latin1") };
}
