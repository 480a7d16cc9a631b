import type { Explanations } from "./error.ts";

export const observationErrors = {} satisfies Explanations;
