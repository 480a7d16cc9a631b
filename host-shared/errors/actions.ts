import type { Explanations } from "./error.ts";

export const actionErrors = {} satisfies Explanations;
