import type { Explanations } from "./error.ts";

export const historyErrors = {} satisfies Explanations;
