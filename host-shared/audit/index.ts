export { encodeTimeline, type TimelineFormat } from "./encode.ts";
export type { AuditEvent, EventKind } from "./event.ts";
export { describeStep, formatStep, type StepAccount } from "./step-account.ts";
export { periodOf, type TimelineFilter, timeline } from "./timeline.ts";
