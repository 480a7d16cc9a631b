import type { Account, OutgoingMessage } from "./outbox.ts";

/** Short enough for a header's line, and with nothing that could end it or its brackets. */
export const MESSAGE_ID = /^[!-;=?-~]{1,900}$/;
/** One recipient, with nothing that a parser could take for a list, a group or a comment. */
const RECIPIENT = /^[^\p{C}\p{Z}<>(),;:"\\]{1,320}$/u;

/** A plain `local@domain`. */
export const isMailAddress = (text: string): boolean => RECIPIENT.test(text) && /^[^@[\]]+@[^@[\]*]+$/.test(text);

/** A mailbox writes only to mail addresses. Any other account, such as a chat's, has names of its own. */
export const canWriteTo = ({ addresses }: Pick<Account, "addresses">, address: string): boolean =>
  addresses.some(isMailAddress) ? isMailAddress(address) : RECIPIENT.test(address);

const oneLine = (text: string): string => text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ");

/** A reply's fields come from a stranger's message. Returns them fit for any provider's headers, or what is wrong. */
export function safeToSend(message: OutgoingMessage): OutgoingMessage | string {
  const { messageId, to, subject, references } = message;
  if (!RECIPIENT.test(to.address)) return "The recipient is not one plain address.";
  if (!MESSAGE_ID.test(messageId)) return "The message's id cannot go in a header.";
  return {
    ...message,
    to: { address: to.address, name: to.name && oneLine(to.name) },
    subject: oneLine(subject),
    references: references.filter((id) => MESSAGE_ID.test(id)),
  };
}
