import type { Program } from "../sandbox/contract.ts";

/** The calls that the capability `web` has covered since rules 2. */
const NEWER_WEB_CALLS = ["web.extract"];

/**
 * The sandbox's image is fixed, and knows only the first calls of `ctx.web`, but it makes a method of any call that a
 * manifest names. Under rules 1 the manifest stays as it was, so that those steps use the same fuel and memory.
 */
export function withNewerCalls(program: Program, rules: number | undefined): Program {
  const { manifest } = program;
  if (rules === 1 || !manifest.capabilities.includes("web")) return program;
  return { ...program, manifest: { ...manifest, capabilities: [...manifest.capabilities, ...NEWER_WEB_CALLS] } };
}
