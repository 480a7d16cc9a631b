import { type ConnectionOptions, rootCertificates } from "node:tls";
import type { Setup } from "../contract/provider.ts";
import { type MailServer, serverOf } from "./server-address.ts";

export type MailAccount = {
  address: string;
  fromName?: string;
  aliases: string[];
  login: { user: string; pass: string };
  imap: MailServer;
  smtp?: MailServer;
  tls: ConnectionOptions;
  /** The Sent mailbox, where the server does not say which it is. */
  sent?: string;
  /** Those to read besides Sent and INBOX. */
  mailboxes: string[];
};

/** A setting that is a list has an item on each line. */
export function mailAccountOf({ settings, secrets }: Setup): MailAccount {
  const { address, imap, smtp, user, ca, fromName, sent, aliases, mailboxes } = settings;
  if (!address || !imap) throw new Error("the settings address and imap are required");
  const plaintext = settings.plaintext === "true";
  return {
    address,
    fromName,
    aliases: aliases?.split("\n") ?? [],
    login: { user: user ?? address, pass: secrets.password ?? "" },
    imap: serverOf(imap, "imap", plaintext),
    smtp: smtp ? serverOf(smtp, "smtp", plaintext) : undefined,
    tls: ca ? { ca: [...rootCertificates, ca] } : {},
    sent,
    mailboxes: mailboxes?.split("\n") ?? [],
  };
}
