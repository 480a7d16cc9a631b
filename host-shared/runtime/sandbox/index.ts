import type { Platform } from "../../base/ports.ts";
import type { GuestInput, Sandbox } from "./contract.ts";
import { ImageCache } from "./image-cache.ts";
import { Machine } from "./machine.ts";
import { Run, type SandboxPool } from "./run.ts";

/** Names the binary, the guest's prelude and the default limits. A step recorded under another is not replayed. */
export const SANDBOX_VERSION = "qjs1";

const NO_INVOCATION: GuestInput = {
  action: "",
  payload: "null",
  actor: { role: "operator" },
  publicKey: "",
  time: 0,
  seed: "0".repeat(32),
};

const sandboxes = new WeakMap<Platform, Promise<Sandbox>>();

/** The sandbox that every vault on this platform shares. */
export function loadSandbox(platform: Platform): Promise<Sandbox> {
  const sandbox = sandboxes.get(platform) ?? createSandbox(platform);
  sandboxes.set(platform, sandbox);
  return sandbox;
}

async function createSandbox(platform: Platform): Promise<Sandbox> {
  const shared: SandboxPool = {
    machine: await Machine.create(await platform.wasm("sandbox")),
    images: new ImageCache(),
  };
  return {
    run: (program, invocation, serve, scheduler) => new Run(shared, program, invocation, scheduler).execute(serve),
    load: (program) => new Run(shared, program, NO_INVOCATION).check(),
  };
}
