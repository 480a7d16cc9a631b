export { encodeSubmission } from "../../../net/http/form-encoding.ts";
export { referrerHeaders } from "../../../net/http/referrer.ts";
export { createControls } from "./control-state.ts";
export type { Controls } from "./controls.ts";
export { linkRequest, staysOnPage } from "./link.ts";
export { activate, pressEnter, type SubmitOutcome } from "./submit.ts";
