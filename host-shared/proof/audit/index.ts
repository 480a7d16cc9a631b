export { encodeTimeline } from "./encode.ts";
export type { AuditEvent } from "./event.ts";
export { accountOf, formatStep, type StepAccount } from "./step-account.ts";
export { periodOf, type TimelineFilter, timelineOf } from "./timeline.ts";
