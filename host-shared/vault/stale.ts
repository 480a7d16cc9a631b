// A checkpoint that is kept elsewhere exposes any restore, even one that leaves no sign in the store.

import { CounterfoilError } from "../base/errors/error.ts";
import { failure } from "../base/errors/failure.ts";
import type { History, Platform } from "../base/ports.ts";
import type { Entry } from "../base/values/entry.ts";
import { decodeJson } from "../base/values/json.ts";
import {
  type Checkpoint,
  type GivenCheckpoints,
  isSignedCheckpoint,
  readCheckpoints,
} from "../proof/history/checkpoint.ts";

/** @internal Throws unless each is a checkpoint that its key signed. Only `undefined` or an empty list gives none. */
export async function checkedCheckpoints(
  platform: Platform,
  given: GivenCheckpoints = [],
): Promise<Checkpoint[] | undefined> {
  const checkpoints = readCheckpoints(given);
  for (const checkpoint of checkpoints) {
    if (!(await isSignedCheckpoint(platform, checkpoint)))
      throw failure("checkpoint_forged", { sequence: checkpoint.sequence });
  }
  return checkpoints.length > 0 ? checkpoints : undefined;
}

/** @internal Throws `stale_vault` unless the log holds the step of every checkpoint. They are in order of step. */
export async function refuseIfStale(history: History, checkpoints: Checkpoint[]): Promise<void> {
  let held = 0;
  let next = checkpoints[0]?.sequence ?? 0;
  try {
    for await (const batch of history.entries(next)) {
      for (const bytes of batch) {
        for (; checkpoints[held]?.sequence === next; held++) {
          if (decodeJson<Entry>(bytes)?.receipt?.receiptHash !== checkpoints[held]?.receiptHash)
            throw failure("stale_vault", { sequence: next, steps: next + 1 });
        }
        if (held === checkpoints.length) return;
        next++;
      }
    }
  } catch (error) {
    passOverDamage(error);
  }
  throw failure("stale_vault", { sequence: checkpoints.at(-1)?.sequence ?? 0, steps: await countSteps(history) });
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
