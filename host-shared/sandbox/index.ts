import { failure } from "../errors/failure.ts";
import type { Platform } from "../ports.ts";
import type { Sandbox } from "./contract.ts";

/** Names the binary, the guest's prelude and the default limits. A step recorded under another is not replayed. */
export const SANDBOX_VERSION = "none";

export async function loadSandbox(_platform: Platform): Promise<Sandbox> {
  throw failure("unsupported", { feature: "Running dApps" });
}
