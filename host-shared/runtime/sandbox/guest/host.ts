import type { HostFunctions } from "../guest-interface.ts";

/** Filled in at boot. */
export const host = {} as HostFunctions;
