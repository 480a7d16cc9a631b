// What the Reply Runtime knows. All of it follows from the log, through `transitions.ts`.

import { domainToASCII } from "node:url";
import type { Actor } from "../../../../host-shared/base/values/entry.ts";
import type { Hash } from "../../../../host-shared/base/values/json.ts";
import type { ReplyMode } from "../../../../host-shared/features/mail/reply-modes.ts";
import type { Account } from "../providers/contract/outbox.ts";

/** Who takes the steps that no person asked for. */
export const RUNTIME: Actor = { role: "operator", name: "replies" };
export const DAY_MS = 86_400_000;
export const RESTORED = "the vault was restored or copied";

/** The payload of `reply.arm`. */
export type ReplyRules = {
  /** Addresses, and domains as `@example.org`. */
  senders: string[];
  accounts: Omit<Account, "canSend">[];
  quietMs: number;
  cooldownMs: number;
  dailyCap: number;
  /** Who drafts, if not the model. */
  agent?: string;
  instructions?: string;
};

export const UNSENT = ["collecting", "drafting", "prepared"] as const;
type Sent = "dispatched" | "completed" | "failed" | "unknown";
type NeverSent = "shadow" | "stale" | "rejected" | "dropped";
export type Status = (typeof UNSENT)[number] | Sent | NeverSent;

/** A message that calls for a reply. `arrived` is the step that sealed it. */
export type AwaitingMessage = {
  source: string;
  conversation: string;
  sender: string;
  citation: string;
  time: number;
  arrived: number;
};

/** The payload of `reply.collect`. A message joins a round or opens one, which may make another stale. */
export type Collected = { messages: (AwaitingMessage & { round: string; stales?: string })[] };

/** One sender's unanswered messages in one conversation, of which it names the newest. */
export type Round = AwaitingMessage & {
  id: string;
  status: Status;
  /** The step that gave it its status, and why, where that step does not say. */
  step: number;
  why?: string;
  /** When its last message was collected. */
  collected: number;
  offer?: { agent: string; step: number };
  /** `mode` is the most cautious that has held since it was made. `held` says why it cannot be live. */
  draft?: { digest: Hash; blob: Hash; mode: ReplyMode; held?: string; approval?: string };
  dispatch?: { step: number; time: number };
  /** Tries that have failed in this status, and the last one's time and answer. */
  setback?: { count: number; time: number; blob?: Hash };
};

export type ReplyState = {
  armed?: ReplyRules & { time: number };
  /** The vault has been restored or copied since it was last armed, so it may not know of replies that were sent. */
  isRestored?: boolean;
  mode: ReplyMode;
  /** The step through which evidence has been looked at. */
  cursor: number;
  /** How many rounds there have ever been. */
  opened: number;
  rounds: Round[];
};

export const isUnsent = ({ status }: Round): boolean => UNSENT.some((unsent) => unsent === status);

/** An international domain may be written in Unicode or in Punycode. Addresses are compared in the second. */
export const comparable = (address: string): string =>
  address.toLowerCase().replace(/(?<=@)[^@]+$/u, (domain) => domainToASCII(domain) || domain);

/** With its `@`. Empty for a name that has none. */
export const domainOf = (address: string): string => /@[^@]*$/.exec(address)?.[0] ?? "";

export function isAllowed({ senders }: ReplyRules, sender: string): boolean {
  const address = comparable(sender);
  return senders.includes(address) || senders.includes(domainOf(address));
}

type Dispatched = Round & Required<Pick<Round, "dispatch">>;

/** Those that may have left within a day, oldest first. */
export const sentLately = (rounds: Round[], now: number): Dispatched[] =>
  rounds
    .filter((round): round is Dispatched => round.status !== "failed" && now - (round.dispatch?.time ?? 0) < DAY_MS)
    .sort((a, b) => a.dispatch.time - b.dispatch.time);
