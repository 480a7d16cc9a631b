// The third level of verifying belongs to whatever made the answers, so the layer above hands it to the verifier.

import type { Platform } from "../../base/ports.ts";
import type { Effect, Entry } from "../../base/values/entry.ts";
import type { ReadBlob } from "../../runtime/pipeline/blobs.ts";
import type { Difference } from "./report.ts";

/** `apart` is `countedApartAs` for one effect, where a kind makes claims of both strengths. */
export type RederivationVerdict = { apart?: string } & (
  | { verdict: "passed" }
  | { verdict: "unchecked"; reason: string; release?: string }
  | { verdict: "failed"; problem: string; difference?: Difference }
);

export interface Rederiver<Verdict = RederivationVerdict> {
  /** Call for each covered effect that is not `reused`, in log order, one at a time. */
  check(entry: Entry, effect: Effect): Promise<Verdict>;
}

/** One way to compute sealed answers again. Where several cover an effect, the first to give a verdict decides. */
export type Rederivation = {
  covers(effect: Effect): boolean;
  /** Called once in a verification, at the first effect that it covers. No verdict leaves an effect to the next kind. */
  load(platform: Platform, readBlob: ReadBlob): Promise<Rederiver<RederivationVerdict | undefined>>;
  /** For a weaker claim: what it checks, such as "browser observation". The report counts those in `apart`. */
  countedApartAs?: string;
};
