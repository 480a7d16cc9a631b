// Released entries name mail: a `system.prune` step spares the blobs of `evidence.add` unless its payload says `mail`.
// Old histories must keep verifying, so this rule stays below the mail feature. No other feature gets one like it.

import type { Entry } from "../../base/values/entry.ts";

/** Whether a prune step covers the batches of mail too. */
export const prunesMail = ({ input }: Entry): boolean => Object(input.payload).mail === true;

/** Whether a step's blobs are mail, which only a prune of mail covers. */
export const addsMail = ({ receipt, outcome }: Entry): boolean =>
  receipt.intent === "evidence.add" && "result" in outcome;
