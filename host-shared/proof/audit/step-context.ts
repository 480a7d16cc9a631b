// What ties a step to others and to the world: its approval, who gave that, and the address or tool that it concerns.

import { BoundedMap } from "../../base/bounded-map.ts";
import { parseEntry, readLog } from "../../base/log-entries.ts";
import type { History } from "../../base/ports.ts";
import type { Entry } from "../../base/values/entry.ts";
import { isCount } from "../../base/values/json.ts";
import { operationsClosedBy, recordsWritten } from "../../runtime/kernel/state.ts";
import { at, type Loose } from "./loose-json.ts";
import { scanLog, withLength } from "./scan.ts";
import { looseText } from "./search.ts";

const REMEMBERED = 1024;
const DECISIONS = ["system.ask", "system.approve", "system.reject", "system.withdraw"];

export const approvalIdOf = (value: Loose): string | undefined =>
  typeof value === "string" && /^a\d{1,15}$/.test(value) ? value : undefined;

/** An approval is named for the step that asked for it. */
export const askingStepOf = (approval: string): number => Number(approval.slice(1));

export async function entryAt(history: History, step: Loose): Promise<Entry | undefined> {
  if (!isCount(step)) return undefined;
  for await (const entry of readLog(history, { from: step, to: step })) return entry;
  return undefined;
}

/** The approval that a step asks for, decides, sends under, or has the answer to. */
export async function approvalOf(entry: Entry, history: History): Promise<string | undefined> {
  const { receipt, outcome } = entry;
  if (DECISIONS.includes(receipt.intent)) return approvalIdOf(at(outcome, "result", "id"));
  if (receipt.intent === "system.dispatched") return approvalIdOf(at(outcome, "result", "approval"));
  for (const operation of operationsClosedBy(entry)) {
    const approval = approvalIdOf(at(await entryAt(history, operation), "outcome", "result", "approval"));
    if (approval) return approval;
  }
  return undefined;
}

/** A server's tool, as permits name it. */
export function toolIn(call: Loose): string | undefined {
  const [server, tool] = [at(call, "server"), at(call, "tool")];
  return typeof server === "string" && typeof tool === "string" ? `${server}.${tool}` : undefined;
}

/** The address or tool of a step that has no effects. */
export function targetOf(entry: Entry): Loose {
  const { receipt, input } = entry;
  if (!receipt.intent.startsWith("system.")) return receipt.intent;
  const change = at(recordsWritten(entry, "approval")[0]?.value, "change") ?? input.payload;
  const summary = at(change, "summary") ?? at(entry.outcome, "result", "summary");
  const address = typeof summary === "string" ? /^[A-Z]+ (https?:\/\/\S+)/.exec(summary)?.[1] : undefined;
  return address ?? at(change, "origin") ?? toolIn(change) ?? at(change, "run", "action");
}

/** Finds the step that gave an approval, whichever part of the log is being read. */
export class Decisions {
  readonly #history: History;
  readonly #found = new BoundedMap<Entry>(REMEMBERED);

  constructor(history: History) {
    this.#history = history;
  }

  /** It lies between the asking and `step`, and mostly just before `step`. */
  async upTo(step: number, approval: string): Promise<Entry | undefined> {
    const known = this.#found.get(approval);
    if (known) return known.receipt.sequence <= step ? known : undefined;
    const history = withLength(this.#history, step + 1);
    for await (const batch of scanLog(history, { from: askingStepOf(approval), order: "newest" })) {
      for (const { bytes } of batch) {
        if (!looseText(bytes).includes('"intent":"system.approve"')) continue;
        const entry = parseEntry(bytes);
        if (entry.receipt.intent !== "system.approve" || at(entry.outcome, "result", "id") !== approval) continue;
        this.#found.set(approval, entry);
        return entry;
      }
    }
    return undefined;
  }
}
