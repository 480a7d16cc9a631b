import type { Limits } from "../protocol/manifest.ts";

/** Changing either changes what old steps would do, and so needs a new `SANDBOX_VERSION`. */
export const DEFAULT_LIMITS: Required<Limits> = { fuel: 50_000_000, memory: 32 << 20 };

/** Addresses stay positive as 32-bit integers. */
const MAX_MEMORY = 1 << 30;

export function limitsOf({ fuel = DEFAULT_LIMITS.fuel, memory = DEFAULT_LIMITS.memory }: Limits): Required<Limits> {
  return { fuel, memory: Math.min(memory, MAX_MEMORY) };
}
