// The events of one step.

import { timeOf } from "../../base/log-entries.ts";
import type { History } from "../../base/ports.ts";
import type { Entry } from "../../base/values/entry.ts";
import { maskPlaceholders } from "../../base/values/placeholder.ts";
import { printable } from "../../base/values/printable.ts";
import { isSystemWrite } from "../../runtime/kernel/state.ts";
import { serviceEffect } from "../../runtime/pipeline/step.ts";
import { changesAnything, effectEvents, faultEvent, LONGEST_TARGET } from "./effect-events.ts";
import type { AuditEvent, Happening } from "./event.ts";
import { at, phrase, quoteValue, word } from "./loose-json.ts";
import { approvalOf, Decisions, targetOf } from "./step-context.ts";
import { type Approvers, nameOfActor, noteApprover, systemEvent } from "./system-events.ts";
import type { Wording } from "./wording.ts";

const UNAPPROVED = ["system.ask", "system.reject", "system.withdraw"];

const safe = (text?: string): string | undefined => (text ? printable(maskPlaceholders(text)) : undefined);

/** Judged from the entry alone, so that no blob is read for a step that is left out. */
export const mayChange = ({ receipt, input, outcome }: Entry, wordings: Wording[]): boolean =>
  receipt.intent.startsWith("system.") ||
  !outcome.writes.every(isSystemWrite) ||
  input.effects.some((effect) => changesAnything(effect, wordings));

export async function eventsOf(
  entry: Entry,
  history: History,
  wordings: Wording[],
  decisions = new Decisions(history),
): Promise<AuditEvent[]> {
  const { receipt, input, outcome } = entry;
  const origin = {
    step: receipt.sequence,
    time: new Date(timeOf(entry)).toISOString(),
    role: printable(word(input.actor.role)),
    actor: printable(nameOfActor(input.actor)),
    action: printable(word(receipt.intent)),
  };
  const used = await approvalOf(entry, history);
  const decision = used && !UNAPPROVED.includes(receipt.intent) && (await decisions.upTo(receipt.sequence, used));
  const approvers: Approvers = new Map();
  if (decision) noteApprover(decision, approvers);
  const happenings = await happeningsOf(entry, history, wordings, approvers);
  const awaited = happenings.find(({ kind }) => kind === "waited")?.approval;
  const wasLost =
    receipt.intent.startsWith("system.") && ["unknown", "failed"].includes(word(at(outcome, "result", "status")));

  return happenings.map(({ kind, text, change, target, status, failed, said, approval = used ?? awaited }) => {
    const details = {
      target: safe(target ?? phrase("", targetOf(entry), (value) => word(value, LONGEST_TARGET))),
      status,
      failed: failed || wasLost || kind === "failed" || kind === "refused" || undefined,
      said: safe(said),
      approval,
      approver: decision && approval === used ? printable(nameOfActor(decision.input.actor)) : undefined,
    };
    const present = Object.entries(details).filter(([, value]) => value !== undefined);
    return { ...origin, kind, text: safe(text) ?? "", change, ...Object.fromEntries(present) };
  });
}

async function happeningsOf(
  entry: Entry,
  history: History,
  wordings: Wording[],
  approvers: Approvers,
): Promise<Happening[]> {
  const { receipt, input, outcome } = entry;
  const ofEffects: Happening[] = [];
  for (const effect of input.effects)
    for (const event of await effectEvents(effect, history, wordings)) ofEffects.push(event);
  if (serviceEffect(entry) && ofEffects.length > 0) return ofEffects;

  const call = `${word(receipt.intent)} ${quoteValue(input.payload, 160)}`;
  if ("error" in outcome) {
    const change = input.effects.some((effect) => changesAnything(effect, wordings));
    return [...ofEffects, faultEvent(call, outcome.error.code, outcome.error, change)];
  }
  const system = receipt.intent.startsWith("system.")
    ? await systemEvent(entry, history, wordings, approvers)
    : undefined;
  if (system) return [system];
  return [
    ...ofEffects,
    { kind: "ran", text: `${call} -> ${quoteValue(outcome.result, 160)}`, change: mayChange(entry, wordings) },
  ];
}
