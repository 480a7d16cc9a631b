import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import type { PrivateStore } from "../../../../host-shared/base/ports.ts";
import { durationMs } from "../../../../host-shared/catalog/fields.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import { Config } from "../../../../host-shared/net/config/config.ts";
import type { Account } from "../providers/contract/outbox.ts";
import { canWriteTo } from "../providers/contract/outgoing.ts";
import { type ArmInput, DEFAULTS, type ModeInput } from "./schemas.ts";
import { comparable, DAY_MS, type ReplyRules } from "./state.ts";

/** What the operator typed, as rules. They name the accounts, so a provider that is added later is not armed. */
export async function replyRulesOf(input: ArmInput, running: Account[], store: PrivateStore): Promise<ReplyRules> {
  const { quiet = DEFAULTS.quiet, cooldown = DEFAULTS.cooldown, dailyCap = DEFAULTS.dailyCap } = input;
  const accounts = accountsOf(input.account, running);
  const listed = input.senders.flatMap((typed) => typed.split(",").filter(Boolean));
  const senders = [...new Set(listed.map((typed) => senderOf(typed, accounts)))];
  if (senders.length === 0) throw failure("invalid_input", { path: "senders", problem: "is empty" });
  const quietMs = withinDay(quiet, "quiet");
  const cooldownMs = withinDay(cooldown, "cooldown");
  if (input.byAgent === undefined && !(await Config.open(store)).get("model.url")) {
    const message = "Nothing can draft replies. Set model.url and model.name, or name an agent with --by-agent.";
    throw new CounterfoilError("invalid_config", message);
  }
  return { senders, accounts, quietMs, cooldownMs, dailyCap, agent: input.byAgent, instructions: input.instructions };
}

/**
 * An agent can read all the mail, so sending its drafts unread is an authority that the operator must give it by name.
 * Arming ends live mode, so no other agent can come to draft under that decision.
 */
export function checkMode({ mode, trustAgent }: ModeInput, rules: ReplyRules | undefined): void {
  if (mode === "live" && !rules) throw failure("replies_off");
  const agent = mode === "live" ? rules?.agent : undefined;
  if (agent === trustAgent) return;
  if (agent !== undefined) throw failure("agent_untrusted", { agent });
  throw failure("invalid_input", { path: "--trust-agent", problem: "is only for live mode, when an agent drafts" });
}

function senderOf(typed: string, accounts: ReplyRules["accounts"]): string {
  const sender = comparable((/<(.*)>\s*$/.exec(typed)?.[1] ?? typed).trim().replace(/^\*@/, "@"));
  if (accounts.some((account) => canWriteTo(account, sender.replace(/^@/, "anyone@")))) return sender;
  const problem = "is not a sender. Give an address such as sales@example.org, or a domain as @example.org";
  throw failure("invalid_input", { path: JSON.stringify(typed.slice(0, 80)), problem });
}

function withinDay(typed: string, path: string): number {
  const ms = /^0[smh]?$/.test(typed) ? 0 : durationMs(typed, path);
  if (ms > DAY_MS) throw failure("invalid_input", { path, problem: "must be at most 1d" });
  return ms;
}

function accountsOf(named: string[] | undefined, running: Account[]): ReplyRules["accounts"] {
  const able = running.filter(({ canSend, addresses }) => canSend && addresses.length > 0);
  if (able.length === 0) throw failure("provider_required", { action: "reply arm", need: "send" });
  const sources = able.map(({ source }) => source);
  if (named?.some((source) => !sources.includes(source))) {
    throw failure("invalid_input", { path: "account", problem: `must be one of ${sources.join(", ")}` });
  }
  return able
    .filter(({ source }) => named?.includes(source) ?? true)
    .map(({ source, addresses }) => ({ source, addresses }));
}
