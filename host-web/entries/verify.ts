export {
  type AuditEvent,
  describeStep,
  encodeTimeline,
  formatStep,
  type StepAccount,
  type TimelineFilter,
  timeline,
} from "../../host-shared/audit/index.ts";
export { CounterfoilError } from "../../host-shared/errors/error.ts";
export type { Checkpoint } from "../../host-shared/history/checkpoint.ts";
export { readLog, type StepRange } from "../../host-shared/history/entries.ts";
export type { Entry, Receipt } from "../../host-shared/protocol/entry.ts";
export { formatReport } from "../../host-shared/verify/format-report.ts";
export type { Counts, Difference, Failure, Report } from "../../host-shared/verify/report.ts";
export type { Progress, VerifyOptions } from "../../host-shared/verify/verify.ts";
export { type HistoryInput, openHistory, verify } from "../open-history.ts";
