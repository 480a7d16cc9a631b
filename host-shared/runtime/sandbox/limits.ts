import type { Limits } from "../../base/values/manifest.ts";

// Changing any of these changes what old steps would do, and so needs a new `SANDBOX_VERSION`.
export const DEFAULT_LIMITS: Required<Limits> = { fuel: 64_000_000, memory: 32 << 20 };
export const MAX_LIMITS: Required<Limits> = { fuel: 1_000_000_000, memory: 256 << 20 };

/** A verifier replays with limits from a stranger's export, so nothing about them is taken on trust. */
export function limitsOf(given: Limits | null): Required<Limits> {
  return { fuel: bounded("fuel", given?.fuel), memory: bounded("memory", given?.memory) };
}

function bounded(name: keyof Limits, given = 0): number {
  return Number.isInteger(given) && given > 0 ? Math.min(given, MAX_LIMITS[name]) : DEFAULT_LIMITS[name];
}
