// A message as importers and providers hand it over, and as the vault gives it back.

import type { Hash } from "../../../../../host-shared/base/values/json.ts";

/** `address` is in lower case. */
export type Party = { address: string; name?: string };

export type Attachment = { name: string; type: string; bytes: Uint8Array };

export type IncomingMessage = {
  /** The same however the message arrives, so that nothing is added twice. Its sender cannot choose another's. */
  digest: Hash;
  /** The sender's own id for it, without angle brackets. */
  messageId?: string;
  /** The ids of the messages that it follows, oldest first. */
  references: string[];
  /** Integer ms, or absent if nothing says when it was sent. */
  time?: number;
  /** Set where its folder, label or account says so. */
  direction?: "in" | "out";
  from?: Party;
  to: Party[];
  cc: Party[];
  replyTo: Party[];
  subject: string;
  text: string;
  /** From a list or a program, such as a bounce or an absence note. */
  automatic: boolean;
  /** Why a server or a filter took it for forged or for spam, worded to follow its citation: "failed DMARC". */
  suspect?: string;
  attachments: Attachment[];
};

export type StoredMessage = Omit<IncomingMessage, "attachments" | "direction" | "time"> & {
  citation: string;
  conversation: string;
  direction: "in" | "out";
  time: number;
  /** The batch's source, and the step that sealed it. */
  source: string;
  step: number;
};
