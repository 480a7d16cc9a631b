// What the Reply Runtime needs of the daemon's providers.

import type { Party } from "../../evidence/records/message.ts";

/** `source` is `PROVIDER/ACCOUNT`, as on the messages that it syncs. `addresses` are its own, the sender's first. */
export type Account = { source: string; addresses: string[]; canSend: boolean };

export type OutgoingMessage = {
  /** Chosen before the send, without angle brackets. Reconciling looks for it. */
  messageId: string;
  to: Party;
  subject: string;
  text: string;
  /** The ids of the messages that it follows, oldest first. It answers the last. */
  references: string[];
  time: number;
};

/** `failed` means that it surely did not arrive. Anything less sure is `unknown`. */
export type Delivery =
  { status: "completed"; proof: string } | { status: "failed"; reason: string } | { status: "unknown"; reason: string };

export interface Outbox {
  /** Those of the providers that are running. */
  accounts(): Promise<Account[]>;
  /** Tries once. A provider that crashes or hangs gives `unknown`, and one that is not running gives `failed`. */
  send(source: string, message: OutgoingMessage, signal: AbortSignal): Promise<Delivery>;
  /** Looks for proof of an earlier send, and sends nothing. */
  reconcile(source: string, messageId: string, signal: AbortSignal): Promise<Delivery>;
}
