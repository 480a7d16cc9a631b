// Setting steps aside must not hand back authority that they had taken away, or had used.

import { type ByteSource, findEntryAfter, readFrames } from "../../../host-shared/base/frames.ts";
import { parseEntry } from "../../../host-shared/base/log-entries.ts";
import type { Entry } from "../../../host-shared/base/values/entry.ts";
import type { Bytes, JsonObject } from "../../../host-shared/base/values/json.ts";
import type { Permit } from "../../../host-shared/base/values/records.ts";
import { recordsWritten } from "../../../host-shared/runtime/kernel/state.ts";
import type { RecordedChange } from "../../../host-shared/runtime/pipeline/approvals.ts";
import type { PendingRepairStep } from "../../../host-shared/vault/finish-repair.ts";
import type { Allowance } from "../../../host-shared/vault/vault.ts";
import type { LogPosition } from "./log-index.ts";
import { isDamage } from "./read-log.ts";

/** These only narrow what is allowed, so they are safe to repeat on the word of a damaged log. */
const RESTRICTIONS = ["system.revoke", "system.disallow", "system.uninstall", "system.unpermit"];
const LONGEST_SALVAGE = 64 << 20;

/** What the steps from a position on still call for once they are gone. */
export async function owedBy(log: ByteSource, { offset, sequence: kept }: LogPosition): Promise<PendingRepairStep[]> {
  const salvaged: PendingRepairStep[] = [];
  const owed: PendingRepairStep[] = [];
  for await (const { bytes, isWhole } of stretchesOf(log, offset)) {
    const entry = isWhole ? attempt(() => parseEntry(bytes)) : undefined;
    if (entry) owed.push(...reservationOf(entry), ...restrictionsOf(entry, kept));
    else salvaged.push(...salvage(Buffer.from(bytes).toString(), kept));
  }
  // A damaged step's digest may be wrong, so a whole step's word on the same key comes later and prevails.
  return [...salvaged, ...firstForEachKey(owed)];
}

export function restrictionsOf(
  { receipt: { intent, sequence }, input, outcome }: Entry,
  kept: number,
): PendingRepairStep[] {
  if ("error" in outcome) return [];
  const payload: JsonObject = Object(input.payload);
  if (intent === "system.dispatched") {
    return [{ notice: `Step ${sequence} had sent this, so do not retry it: ${payload.summary}` }];
  }
  if (!RESTRICTIONS.includes(intent)) return consequencesOf(intent, payload, Object(outcome.result), kept);
  return [{ action: intent, payload, notice: `Took step ${sequence} again: ${intent} ${JSON.stringify(payload)}` }];
}

/** For the steps that cannot simply be taken again. */
function consequencesOf(action: string, payload: JsonObject, result: JsonObject, kept: number): PendingRepairStep[] {
  const { dappId, agent, granted } = result;
  if (action === "system.allow") return [{ allowance: result as Allowance }];
  if (action === "system.permit") return [{ permit: result as Permit }];
  if (action === "system.reserve") return [{ action, payload }];
  if (action === "system.restrict") return [{ action, payload: result }];
  // Its blobs are gone, and only a prune step excuses that.
  if (action === "system.prune")
    return [{ action, payload: { ...payload, before: Math.min(Number(payload.before), kept) } }];
  if (!["system.install", "system.revoke"].includes(action) || !Array.isArray(granted)) return [];
  const grantee: JsonObject = agent ? { agent } : { dappId: dappId ?? null };
  return [{ grantee, granted: granted as string[], origins: payload.origins }];
}

/** What a run with an idempotency key sent. Its write-ahead and its own entry both say, since either may be the damaged one. */
function reservationOf({ receipt, input, outcome }: Entry): PendingRepairStep[] {
  const { actor, idempotencyKey, effects } = input;
  if (receipt.intent === "system.dispatched") {
    const { run, summary = "A change" }: Partial<RecordedChange> = Object(input.payload);
    return "result" in outcome && run?.idempotencyKey ? [reserving(actor, run, summary, receipt.sequence)] : [];
  }
  const [operation] = effects.flatMap(({ operations }) => operations);
  if (idempotencyKey === undefined || operation === undefined) return [];
  const [record] = recordsWritten({ outcome }, "idempotency");
  const run = { digest: Object(record?.value).digest, idempotencyKey };
  return [reserving(actor, run, `A change by ${receipt.intent}`, operation)];
}

function reserving(actor: JsonObject, run: JsonObject, summary: string, operation: number): PendingRepairStep {
  return { action: "system.reserve", payload: { actor, run, summary, operation } };
}

function firstForEachKey(owed: PendingRepairStep[]): PendingRepairStep[] {
  const seen = new Set<string>();
  return owed.filter((step) => {
    if (!("action" in step) || step.action !== "system.reserve") return true;
    const name = JSON.stringify([step.payload.actor, Object(step.payload.run).idempotencyKey]);
    return !seen.has(name) && seen.add(name);
  });
}

/**
 * Reads what is left of damaged entries. An entry names its action twice, and its result or writes repeat its payload, so
 * damage in one place hides none of them.
 */
function salvage(text: string, kept: number): PendingRepairStep[] {
  return text.split('{"input":{"action"').flatMap((entry) => {
    const named = [/^:"([^"]+)"/.exec(entry)?.[1], [...entry.matchAll(/"intent":"([^"]+)"/g)].at(-1)?.[1]];
    if (entry.includes('"outcome":{"error":{')) return [];
    return [...new Set(named)].flatMap((name) => (name?.startsWith("system.") ? salvageAs(name, entry, kept) : []));
  });
}

function salvageAs(action: string, entry: string, kept: number): PendingRepairStep[] {
  const [payloads, results] = [membersNamed("payload", entry), membersNamed("result", entry)];
  if (action === "system.dispatched" || action === "system.reserve") {
    const runs = membersNamed("run", entry).filter(({ idempotencyKey }) => idempotencyKey);
    const summary = "A change in a damaged step";
    return membersNamed("actor", entry).flatMap((actor) => runs.map((run) => reserving(actor, run, summary, kept)));
  }
  if (action === "system.prune") return [{ action, payload: { before: kept, mail: entry.includes('"mail"') } }];
  if (action === "system.reject" || action === "system.withdraw") return [{ rejectAll: true }];
  const consequences = [...results, ...payloads].flatMap((told) => consequencesOf(action, {}, told, kept));
  if (!RESTRICTIONS.includes(action)) return consequences;

  const notice = `Took a damaged step again: ${action}`;
  const targets = results.flatMap(({ origin, dappId, server }): JsonObject[] => {
    if (server) return [{ server }];
    if (action === "system.revoke") return [];
    return origin ? [{ origin }] : [{ dappId: dappId ?? null }];
  });
  return [...[...payloads, ...targets].map((payload) => ({ action, payload, notice })), ...consequences];
}

/** Every member of that name whose value is an object with none inside it, and still parses. */
function membersNamed(name: string, text: string): JsonObject[] {
  const member = new RegExp(`"${name}":(\\{(?:[^{}"]|"(?:[^"\\\\]|\\\\.){0,4096}"){0,4096}\\})`, "g");
  return [...text.matchAll(member)].flatMap(([, value]) => attempt(() => JSON.parse(value as string)) ?? []);
}

function attempt<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

/** Each whole frame's body, and the bytes between them that are no frame. */
async function* stretchesOf(log: ByteSource, start: number): AsyncGenerator<{ bytes: Bytes; isWhole: boolean }> {
  for (let offset: number | undefined = start; offset !== undefined; ) {
    try {
      for await (const batch of readFrames(log, offset)) for (const bytes of batch) yield { bytes, isWhole: true };
      return;
    } catch (error) {
      if (!isDamage(error)) throw error;
      const from = Number(error.data.offset);
      offset = await findEntryAfter(log, from);
      yield { bytes: await log.read(from, Math.min((offset ?? log.size) - from, LONGEST_SALVAGE)), isWhole: false };
    }
  }
}
