import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { blobsNamedBy, codeNamedBy, parseEntry, readLog, timeOf } from "../../base/log-entries.ts";
import type { History, PrivateStore } from "../../base/ports.ts";
import { skim } from "../../base/skim.ts";
import type { Entry, Receipt } from "../../base/values/entry.ts";
import { fromUtf8, type Hash, isCount, type JsonObject, utf8 } from "../../base/values/json.ts";
import type { IntentRequest } from "../../runtime/pipeline/intent-request.ts";
import type { Pipeline, Ports } from "../../runtime/pipeline/pipeline.ts";
import type { Step } from "../../runtime/pipeline/step.ts";
import { addsMail, prunesMail } from "./mail-pruning.ts";

/** Members are sorted, so every prune step's entry begins with this. */
const PRUNE_START = utf8('{"input":{"action":"system.prune"');

/** In the private store from before a prune's step until its blobs are gone. */
const PRUNING = "pruning";

/** The sequence before which this step lets blobs be gone: 0 unless it is a prune that was carried out. */
export function prunedBefore(entry: Entry | undefined): number {
  const before = (entry?.input.payload as JsonObject | null)?.before;
  const pruned = entry?.receipt.intent === "system.prune" && "result" in entry.outcome;
  return pruned && isCount(before) && before <= entry.receipt.sequence ? before : 0;
}

/** The prune step that reaches furthest, among those from a sequence on. It looks no further than any damage. */
export async function findPrune(history: History, from: number, ofMail: boolean = false): Promise<Entry | undefined> {
  let found: Entry | undefined;
  try {
    for await (const batch of history.entries(from)) {
      for (const bytes of batch) {
        const entry = PRUNE_START.every((byte, at) => bytes[at] === byte) ? parseEntry(skim(bytes)) : undefined;
        if (entry && prunedBefore(entry) > prunedBefore(found) && (!ofMail || prunesMail(entry))) found = entry;
      }
    }
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
  }
  return found;
}

/** `before` is a sequence, and `removed` counts blobs. */
export type Pruned = { before: number; removed: number; receipt: Receipt };

/**
 * Takes the step, and then removes the blobs that it covers. `underWay` is all that the vault is doing at this moment:
 * a run stores its blobs before any entry names them.
 * @internal
 */
export async function prune(
  pipeline: Pipeline,
  ports: Ports,
  cutoff: number | Date,
  request: IntentRequest,
  underWay: Promise<unknown>[],
): Promise<Pruned> {
  const { store, index } = ports;
  let step!: Step;
  const removed = await pipeline.blobs.sweep(async () => {
    const before = cutoff instanceof Date ? await firstStepAt(store, cutoff, pipeline.clock()) : cutoff;
    await markPruning(store.private);
    step = await pipeline.run({ ...request, payload: { ...Object(request.payload), before } });
    await index?.drop();
    await Promise.allSettled(underWay);
    return unwantedBlobs(pipeline, store, before);
  });
  if (!pipeline.blobs.isSweeping) await store.private.set(PRUNING, undefined);
  return { before: prunedBefore(step.entry), removed, receipt: step.receipt };
}

export const markPruning = (store: PrivateStore): Promise<void> => store.set(PRUNING, "yes");

/**
 * Removes what an interrupted prune left. Nothing else may be under way. Returns what the operator should hear.
 * @internal
 */
export async function finishPrune(pipeline: Pipeline, { store, index }: Ports): Promise<string[]> {
  if (!(await store.private.get(PRUNING))) return [];
  const before = prunedBefore(await findPrune(store, 0));
  await index?.drop();
  const removed = await pipeline.blobs.sweep(() => unwantedBlobs(pipeline, store, before));
  await store.private.set(PRUNING, undefined);
  return removed > 0 ? [`Finished a prune of the steps before ${before}, which had been interrupted.`] : [];
}

/** A blob goes only if every step that names it is pruned. Mail is pruned by any prune of mail so far, and no other. */
async function unwantedBlobs(pipeline: Pipeline, history: History, before: number): Promise<Hash[]> {
  const kept = await blobsOfOpenChanges(pipeline, history);
  await pipeline.journal.flushed();
  const mailBefore = Math.min(before, prunedBefore(await findPrune(history, 0, true)));

  const unwanted = new Set<Hash>();
  for await (const entry of readLog(history)) {
    const isMail = addsMail(entry);
    const goes = entry.receipt.sequence < (isMail ? mailBefore : before);
    for (const hash of blobsNamedBy(entry)) {
      if (goes) unwanted.add(hash);
      else if (isMail) kept.add(hash);
      else unwanted.delete(hash);
    }
    const code = codeNamedBy(entry);
    if (code) kept.add(code);
  }
  // The vault may have resumed with another pipeline, whose runs this sweep does not spare.
  if (pipeline.journal.failure) throw pipeline.journal.failure;
  return [...unwanted].filter((hash) => !kept.has(hash));
}

/** A step that is dated after `now` had a wrong clock. It goes only if a later step does. */
async function firstStepAt(history: History, time: Date, now: number): Promise<number> {
  if (Number.isNaN(time.getTime())) throw failure("invalid_input", { path: "before", problem: "is not a valid date" });
  let sequence = 0;
  for await (const entry of readLog(history)) {
    const taken = timeOf(entry);
    if (taken < time.getTime()) sequence = entry.receipt.sequence + 1;
    else if (taken <= now) break;
  }
  return sequence;
}

/** What live approvals and open operations still need, however old the steps that named it. */
async function blobsOfOpenChanges({ kernel, approvals, clock }: Pipeline, history: History): Promise<Set<Hash>> {
  const operations = kernel.state.openOperations();
  const needed = new Set<Hash>();
  for (const { change } of [...approvals.resumable(clock()), ...operations]) {
    needed.add(change.detail);
    // A service's own record has no fixed shape, so whatever in it looks like a blob's name is kept.
    const detail = fromUtf8((await history.blob(change.detail)) ?? new Uint8Array());
    for (const [hash] of detail.matchAll(/\b[0-9a-f]{64}\b/g)) needed.add(hash);
  }
  return needed;
}
