import type { Explanations } from "./error.ts";

export const wireErrors = {} satisfies Explanations;
