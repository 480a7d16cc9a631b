export { encodeTimeline } from "./encode.ts";
export type { AuditEvent } from "./event.ts";
export { type EventPage, pageOf } from "./page.ts";
export { endOf } from "./scan.ts";
export { accountOf, formatStep, type StepAccount } from "./step-account.ts";
export { gatherStories } from "./story.ts";
export { orderOf, periodOf, type TimelineFilter, timelineOf } from "./timeline.ts";
