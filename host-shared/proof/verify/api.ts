// What `counterfoil/verify` exports on every host.

export { CounterfoilError } from "../../base/errors/error.ts";
export { readLog, type StepRange } from "../../base/log-entries.ts";
export type { Entry, Receipt } from "../../base/values/entry.ts";
export {
  type AuditEvent,
  encodeTimeline,
  formatStep,
  type StepAccount,
  type TimelineFilter,
} from "../audit/index.ts";
export type { Checkpoint } from "../history/checkpoint.ts";
export { formatReport } from "./format-report.ts";
export type { CheckpointFinding, Counts, Difference, Failure, Report } from "./report.ts";
export type { Progress, VerifyOptions } from "./verify.ts";
