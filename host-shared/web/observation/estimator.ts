import type { Tokenizer } from "./contract.ts";

export const estimator: Tokenizer = { name: "bytes-1", count: (text) => new TextEncoder().encode(text).length / 3 };
