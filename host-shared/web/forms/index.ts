export { createControls } from "./control-state.ts";
export type { Controls } from "./controls.ts";
export { encodeSubmission } from "./encode.ts";
export { linkRequest, staysOnPage } from "./link.ts";
export { referrerHeaders } from "./referrer.ts";
export { activate, type Outcome, pressEnter } from "./submit.ts";
