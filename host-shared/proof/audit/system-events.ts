// What the kernel's own steps say, once they have succeeded.

import type { History } from "../../base/ports.ts";
import type { Entry } from "../../base/values/entry.ts";
import type { Json } from "../../base/values/json.ts";
import { recordsWritten } from "../../runtime/kernel/state.ts";
import type { EventKind, Happening } from "./event.ts";
import {
  at,
  itemsOf,
  type Loose,
  phrase,
  quoteValue,
  readJson,
  some,
  toJson,
  type Unreadable,
  word,
} from "./loose-json.ts";
import { localTime } from "./period.ts";
import { deliveryRuleOf, type Wording } from "./wording.ts";

/** An agent may call itself "operator", and must not pass for one. */
export function nameOfActor(actor: unknown): string {
  const [isOperator, name] = [at(actor, "role") === "operator", at(actor, "name")];
  if (isOperator) return name === undefined ? "operator" : `operator ${word(name, 64)}`;
  return /^operator/i.test(word(name)) ? `agent ${word(name, 64)}` : word(name, 64);
}

/** The approval that this step asks for, decides or uses. */
const approvalIn = (entry: Entry): Loose => recordsWritten(entry, "approval")[0]?.value;

export const askerOf = (entry: Entry): Loose => at(approvalIn(entry), "actor");

/**
 * What the service sealed about the change that a step asks for or sends. Under an approval it is the record that
 * the operator was shown, which alone has the changed fields.
 */
export async function changeIn(entry: Entry, history: History): Promise<{ change: Loose } | Unreadable> {
  let detail = await readJson(history, at(approvalIn(entry), "change", "detail"));
  if ("unreadable" in detail) detail = await readJson(history, at(entry.input.payload, "detail"));
  return "unreadable" in detail ? detail : { change: at(detail.json, "change") };
}

type Said = { payload: Loose; result: Loose; entry: Entry };

/** A change's summary is the host's own line, such as `POST https://example.org/save`. */
export const summaryOf = (change: Loose): string => quoteValue(at(change, "summary"), 300).replace(/^"([^"]*)"$/, "$1");

function decision({ payload, result, entry }: Said): string {
  const reason = phrase(", because ", at(payload, "reason"), (text) => quoteValue(text, 500));
  return `${word(at(result, "id"))}${phrase(" for ", askerOf(entry), nameOfActor)}: ${summaryOf(result)}${reason}`;
}

function grantChange(preposition: string, { payload, result }: Said): string {
  const agent = at(payload, "agent");
  const grantee = agent === undefined ? word(at(payload, "dappId")) : `agent ${word(agent)}`;
  const held = some(at(result, "granted"), word, 64) || "nothing";
  return `${some(at(payload, "capabilities"), word, 64) || "everything"} ${preposition} ${grantee}, which now holds ${held}`;
}

const place = (payload: Loose): string =>
  `${word(at(payload, "origin"))}${phrase(" under ", at(payload, "path"))}${phrase(" for agent ", at(payload, "agent"))}`;

const until = (payload: Loose): string =>
  phrase(" until ", at(payload, "expires"), (ms) => (typeof ms === "number" ? localTime(ms) : word(ms)));

function permit({ payload }: Said): string {
  const target = `${word(at(payload, "server"))}${phrase(".", at(payload, "tool"))}`;
  return `${target} to ${word(at(payload, "decision"))}${phrase(" for agent ", at(payload, "agent"))}${until(payload)}`;
}

function allowance({ payload }: Said): string {
  return `${at(payload, "submit") === true ? "reading and submitting" : "reading"} at ${place(payload)}${until(payload)}`;
}

function installation({ payload, result }: Said): string {
  const origin = at(payload, "builtIn") === true ? " (built in)" : "";
  const granted = some(at(result, "granted"), word, 64) || "nothing";
  return `${word(at(result, "dappId"))} ${word(at(result, "version"))}${origin}, granted ${granted}`;
}

function clockChange({ payload, entry }: Said): string {
  const back = at(payload, "back");
  if (typeof back !== "number" || back <= 0) return "the time, since an allowance or an approval has expired";
  return `that the clock was set back, from ${localTime(entry.receipt.timestamp + back)}`;
}

function note({ payload }: Said): string {
  if (at(payload, "kind") !== "restore") return quoteValue(payload, 300);
  const missing = phrase(". Later steps that it lacks: ", at(payload, "missing"));
  return `that the vault was restored or copied, and forks here from any other copy: ${quoteValue(at(payload, "sign"), 120)}${missing}`;
}

const RULES = new Map<string, [EventKind, (said: Said) => string]>([
  ["system.genesis", ["created", ({ payload }) => `the vault, with the key ${word(at(payload, "publicKey"))}`]],
  ["system.install", ["installed", installation]],
  ["system.uninstall", ["uninstalled", ({ payload }) => word(at(payload, "dappId"))]],
  ["system.grant", ["granted", (said) => grantChange("to", said)]],
  ["system.revoke", ["revoked", (said) => grantChange("from", said)]],
  ["system.allow", ["allowed", allowance]],
  ["system.disallow", ["disallowed", ({ payload }) => place(payload)]],
  ["system.permit", ["set", permit]],
  ["system.unpermit", ["revoked", ({ payload }) => `the permits that allowed ${word(at(payload, "server"))}`]],
  ["system.lifetime", ["set", ({ payload }) => `the lifetime of approvals to ${word(at(payload, "ms"))} ms`]],
  ["system.restrict", ["restricted", ({ payload }) => `after a logged-in read of ${word(at(payload, "origin"))}`]],
  ["system.unrestrict", ["unrestricted", ({ payload }) => `agent ${word(at(payload, "agent"))}`]],
  ["system.approve", ["approved", decision]],
  ["system.reject", ["rejected", decision]],
  ["system.withdraw", ["withdrew", decision]],
  [
    "system.settle",
    [
      "settled",
      ({ result }) => `step ${word(at(result, "operation"))} as ${word(at(result, "status"))}: ${summaryOf(result)}`,
    ],
  ],
  ["system.reserve", ["settled", ({ result }) => `a step that the log has lost as unknown: ${summaryOf(result)}`]],
  [
    "system.prune",
    [
      "pruned",
      ({ payload }) =>
        `the blobs of steps before ${word(at(payload, "before"))}${at(payload, "mail") === true ? ", mail included" : ""}`,
    ],
  ],
  ["system.clock", ["noted", clockChange]],
  ["system.note", ["noted", note]],
]);

/** Who approved each request that has not been sent yet, and where. */
export type Approvers = Map<string, string>;

export function noteApprover({ receipt, input, outcome }: Entry, approvers: Approvers): void {
  if (receipt.intent !== "system.approve" || "error" in outcome) return;
  approvers.set(toJson(at(outcome, "result", "id")), `${nameOfActor(input.actor)} in step ${receipt.sequence}`);
}

/** Undefined for a step that is not a system rule's. */
export async function systemEvent(
  entry: Entry,
  history: History,
  wordings: Wording[],
  approvers: Approvers,
): Promise<Happening | undefined> {
  const said = { payload: entry.input.payload, result: at(entry.outcome, "result"), entry };
  const { intent } = entry.receipt;
  if (intent !== "system.ask" && intent !== "system.dispatched") {
    const rule = RULES.get(intent);
    return rule && { kind: rule[0], text: rule[1](said), change: true };
  }

  const request = `${summaryOf(said.payload)}${await changedFields(entry, history)}`;
  const through = phrase(" through ", at(said.payload, "dappId"));
  if (intent === "system.ask") {
    return { kind: "asked", text: `for approval ${word(at(said.result, "id"))}${through}: ${request}`, change: true };
  }
  const approval = at(said.result, "approval");
  const approver = approvers.get(toJson(approval));
  const standing = deliveryRuleOf(wordings, at(said.payload, "run", "action"))?.standing ?? "a standing grant";
  const authority = approval ? `approval ${word(approval)}${approver ? ` by ${approver}` : ""}` : standing;
  return { kind: "sent", text: `${request}${through}, under ${authority}`, change: true };
}

const sayChange = (change: Json): string =>
  `${quoteValue(at(change, "label"), 60)}: ${quoteValue(at(change, "from"), 60)} -> ${quoteValue(at(change, "to"), 60)}`;

async function changedFields(entry: Entry, history: History): Promise<string> {
  const detail = await changeIn(entry, history);
  if ("unreadable" in detail) return ` (its fields are ${detail.unreadable})`;
  const changes = itemsOf(at(detail.change, "changes"));
  return changes.length > 0 ? ` (${some(changes, sayChange)})` : "";
}
