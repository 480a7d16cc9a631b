// What a provider implements. docs/providers.md describes it for authors.

import type { Awaitable } from "../../../../../host-shared/base/ports.ts";
import type { Json } from "../../../../../host-shared/base/values/json.ts";
import type { Attachment, Party } from "../../evidence/records/message.ts";
import type { Delivery, OutgoingMessage } from "./outbox.ts";

export const PROVIDER_PROTOCOL = 1;

/** Each is also the name of the method that it promises. */
export const CAPABILITIES = ["read", "events", "send", "reconcile"] as const;
export type Capability = (typeof CAPABILITIES)[number];

export type ProviderManifest = {
  name: string;
  version: string;
  /** The protocols that it speaks, with both ends included. */
  protocol: { min: number; max: number };
  capabilities: Capability[];
  /** The names of the secrets that it is given. */
  secrets?: string[];
  /** How long one call may take before the provider counts as hung. 60 by default. */
  timeoutSeconds?: number;
};

export type Setup = {
  protocol: number;
  settings: Record<string, string>;
  secrets: Record<string, string>;
  /** The one folder that it may read and write, if the operator gave it one. */
  folder?: string;
};

export type Health = { ok: true } | { ok: false; problem: string };

/** `addresses` are its own, the sender's first. */
export type ProviderAccount = { id: string; addresses: string[]; canSend: boolean };

/** A message in the Internet's format, which the daemon parses. `time` is when it was received. `junk` mail gets no live reply. */
export type MimeMessage = { mime: Uint8Array; direction?: "in" | "out"; time?: number; junk?: boolean };

/** Any other message. `messageId` is unique in its account. */
export type PlainMessage = {
  messageId: string;
  direction: "in" | "out";
  time: number;
  from: Party;
  to: Party[];
  text: string;
  subject?: string;
  references?: string[];
  automatic?: boolean;
  junk?: boolean;
  attachments?: Attachment[];
};

export type Page = {
  messages: (MimeMessage | PlainMessage)[];
  /** Those that could not be read. */
  skipped?: { where: string; problem: string }[];
  /** Where the next read goes on from. It must stay the same while nothing is new. */
  position: Json;
  complete: boolean;
};

/**
 * The default export of a provider's `index.js`. Calls may overlap.
 * @example export default { hello: () => ({ protocol: 1 }), health: () => ({ ok: true }), accounts: () => [] };
 */
export interface Provider {
  /** Called first, and once. */
  hello(setup: Setup): Awaitable<{ protocol: number }>;
  health(): Awaitable<Health>;
  accounts(): Awaitable<ProviderAccount[]>;
  /** The messages after a position, which is absent at first. It must change nothing at the source. */
  read?(request: { account: string; position?: Json }): Awaitable<Page>;
  /** Called once. The provider calls `changed` whenever a read may find something new. */
  events?(changed: () => void): Awaitable<void>;
  /** Tries once. Throwing counts as `unknown`. */
  send?(request: { account: string; message: OutgoingMessage }): Awaitable<Delivery>;
  /** Looks for proof of an earlier send, and sends nothing. */
  reconcile?(request: { account: string; messageId: string }): Awaitable<Delivery>;
}
