export { encodeTimeline } from "./encode.ts";
export type { AuditEvent } from "./event.ts";
export { describeStep, formatStep, type StepAccount } from "./step-account.ts";
export { periodOf, type TimelineFilter, timeline } from "./timeline.ts";
