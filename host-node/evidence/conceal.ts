// Stored secrets stay out of blobs and answers, even when a message quotes one.

import { utf8 } from "../../host-shared/protocol/json.ts";
import type { Keyring, Needle } from "../../host-shared/secrets/keyring.ts";
import { MIN_SECRET_BYTES } from "../../host-shared/secrets/redactor.ts";

/** The longest first, since one may hold another. */
export const secretsIn = (keyring: Keyring): Needle[] =>
  keyring
    .needles()
    .filter(({ text }) => utf8(text).length >= MIN_SECRET_BYTES)
    .sort((a, b) => b.text.length - a.text.length);

export const conceal = (given: string, secrets: Needle[]): string =>
  secrets.reduce((concealed, { text, label }) => concealed.replaceAll(text, `[secret ${label}]`), given);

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
