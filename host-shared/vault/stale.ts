// A checkpoint that is kept elsewhere exposes any restore, even one that leaves no sign in the store.

import { CounterfoilError } from "../errors/error.ts";
import { failure } from "../errors/failure.ts";
import { type Checkpoint, isSignedCheckpoint, parseCheckpoint } from "../history/checkpoint.ts";
import { readEntry } from "../pipeline/recover.ts";
import type { History, Platform } from "../ports.ts";

/** A checkpoint as it was made, or its note as it was saved. */
export type GivenCheckpoint = Checkpoint | string | Uint8Array;

/** @internal Throws unless it is a checkpoint that its key signed. Only `undefined` means that there is none. */
export async function checkedCheckpoint(platform: Platform, given?: GivenCheckpoint): Promise<Checkpoint | undefined> {
  if (given === undefined) return undefined;
  const isSaved = typeof given === "string" || given instanceof Uint8Array;
  const checkpoint = parseCheckpoint(isSaved ? given : String(given?.note));
  if (!(await isSignedCheckpoint(platform, checkpoint)))
    throw failure("checkpoint_forged", { sequence: checkpoint.sequence });
  return checkpoint;
}

/** @internal Throws `stale_vault` unless the log holds the checkpoint's step. */
export async function refuseIfStale(history: History, { sequence, receiptHash }: Checkpoint): Promise<void> {
  const entry = await readEntry(history, sequence).catch(passOverDamage);
  if (entry?.receipt?.receiptHash === receiptHash) return;
  throw failure("stale_vault", { sequence, steps: entry ? sequence + 1 : await countSteps(history) });
}

async function countSteps(history: History): Promise<number> {
  let steps = 0;
  try {
    for await (const batch of history.entries()) steps += batch.length;
  } catch (error) {
    passOverDamage(error);
  }
  return steps;
}

/** A log ends, for a checkpoint, where its damage begins. */
function passOverDamage(error: unknown): undefined {
  if (!(error instanceof CounterfoilError) || error.code !== "log_damaged") throw error;
}

/** @internal Stands for a vault that is not there. */
export const NO_HISTORY: History = { async *entries() {}, blob: async () => undefined };
