import type { Explanations } from "./error.ts";

export const sandboxErrors = {} satisfies Explanations;
