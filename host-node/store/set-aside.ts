// A repair must not hand back authority that the steps which it set aside had taken away, or had used.

import { closeSync, openSync } from "node:fs";
import { SYSTEM_SPACE } from "../../host-shared/core/kernel.ts";
import { CounterfoilError } from "../../host-shared/errors/error.ts";
import { parseEntry } from "../../host-shared/history/entries.ts";
import type { RecordedChange } from "../../host-shared/pipeline/approvals.ts";
import type { Entry } from "../../host-shared/protocol/entry.ts";
import { type ByteSource, findEntryAfter, readFrames } from "../../host-shared/protocol/frames.ts";
import type { Bytes, JsonObject } from "../../host-shared/protocol/json.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import { fileSource } from "./files.ts";
import { isDamage } from "./read-log.ts";

/** These only narrow what is allowed, so they are safe to repeat on the word of a damaged log. */
const RESTRICTIONS = new Set(["system.revoke", "system.disallow", "system.uninstall"]);
const FORGOTTEN = "The vault has forgotten the steps that were set aside.";

/** Repeats the restrictions among the steps in a set-aside file. Returns what the operator should hear. */
export async function keepRestrictions(vault: Vault, file: string): Promise<string[]> {
  const notices = [FORGOTTEN, ...(await takeBackApprovals(vault))];
  const reserved = new Set<string>();
  const fd = openSync(file, "r");
  try {
    for await (const bytes of wholeFrames(fileSource(fd))) {
      const notice = await repeat(vault, bytes, reserved).catch(passOverRefusal);
      if (notice) notices.push(notice);
    }
  } finally {
    closeSync(fd);
  }
  return notices;
}

async function repeat(vault: Vault, bytes: Bytes, reserved: Set<string>): Promise<string | undefined> {
  const entry = parseEntry(bytes);
  const { receipt, input, outcome } = entry;
  const sent = changeSentBy(entry);
  const name = JSON.stringify([input.actor, Object(sent?.run).idempotencyKey]);
  if (sent && !reserved.has(name)) {
    reserved.add(name);
    // The step ends as `outcome_unknown`, as each repeat of that run now will.
    await vault.run("system.reserve", { ...sent, actor: input.actor }).catch(passOverRefusal);
  }
  if ("error" in outcome) return undefined;
  if (receipt.intent === "system.dispatched") {
    return `Step ${receipt.sequence} had sent this, so do not retry it: ${(input.payload as JsonObject)?.summary}`;
  }
  if (!RESTRICTIONS.has(receipt.intent)) return undefined;
  await vault.run(receipt.intent, input.payload);
  return `Took step ${receipt.sequence} again: ${receipt.intent} ${JSON.stringify(input.payload)}`;
}

/** What a run with an idempotency key sent. Its write-ahead and its own entry both say, since either may be the damaged one. */
function changeSentBy({ receipt, input, outcome }: Entry): JsonObject | undefined {
  if (receipt.intent === "system.dispatched") {
    const { run, summary = "A change" }: Partial<RecordedChange> = Object(input.payload);
    return "result" in outcome && run?.idempotencyKey ? { run, summary, operation: receipt.sequence } : undefined;
  }
  const { idempotencyKey, effects } = input;
  const [operation] = effects.flatMap(({ operations }) => operations);
  if (idempotencyKey === undefined || operation === undefined) return undefined;
  const record = outcome.writes.find(({ space, key }) => space === SYSTEM_SPACE && key.startsWith("idempotency/"));
  const run = { digest: Object(record?.value).digest, idempotencyKey };
  return { run, summary: `A change by ${receipt.intent}`, operation };
}

/** An entry may be malformed, or revoke what only another set-aside step had granted. */
function passOverRefusal(error: unknown): undefined {
  if (!(error instanceof CounterfoilError) || error.code === "safe_mode") throw error;
}

async function takeBackApprovals(vault: Vault): Promise<string[]> {
  const approved = vault.approvals().filter(({ status }) => status === "approved");
  for (const { id } of approved) await vault.reject(id, { reason: "A step that repair set aside may have used it." });
  return approved.map(({ id, change }) => `Took back approval ${id}, which may have been used: ${change.summary}`);
}

/** Reads on past each bad frame. */
async function* wholeFrames(source: ByteSource): AsyncGenerator<Bytes> {
  for (let offset: number | undefined = 0; offset !== undefined; ) {
    try {
      for await (const batch of readFrames(source, offset)) yield* batch;
      return;
    } catch (error) {
      if (!isDamage(error)) throw error;
      offset = await findEntryAfter(source, Number(error.data.offset));
    }
  }
}
