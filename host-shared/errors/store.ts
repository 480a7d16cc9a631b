import type { Explanations } from "./error.ts";

export const storeErrors = {
  /** `torn` means that no whole entry follows. */
  log_damaged: ({ offset, incomplete }: { offset: number; incomplete: boolean; torn?: boolean; sequence?: number }) =>
    `The log ${incomplete ? "ends inside the frame" : "has a damaged frame"} at byte ${offset}.`,
  vault_busy: ({ vault }: { vault: string; retryable: boolean }) =>
    `Another writer holds ${vault}. Close it there, or if that is the daemon: counterfoil daemon stop`,
} satisfies Explanations;
