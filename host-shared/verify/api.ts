// What `counterfoil/verify` exports on every host.

export {
  type AuditEvent,
  describeStep,
  encodeTimeline,
  formatStep,
  type StepAccount,
  type TimelineFilter,
  timeline,
} from "../audit/index.ts";
export { CounterfoilError } from "../errors/error.ts";
export type { Checkpoint } from "../history/checkpoint.ts";
export { readLog, type StepRange } from "../history/entries.ts";
export type { Entry, Receipt } from "../protocol/entry.ts";
export { formatReport } from "../verify/format-report.ts";
export type { CheckpointFinding, Counts, Difference, Failure, Report } from "../verify/report.ts";
export type { Progress, VerifyOptions } from "../verify/verify.ts";
