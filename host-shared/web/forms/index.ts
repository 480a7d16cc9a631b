export { createControls } from "./control-state.ts";
export type { Controls } from "./controls.ts";
export { optionLabel } from "./options.ts";
