import type { Awaitable } from "../../base/ports.ts";
import type { Actor, Fault } from "../../base/values/entry.ts";
import type { Bytes, Hash } from "../../base/values/json.ts";
import type { Limits, Manifest } from "../../base/values/manifest.ts";

/** Runs untrusted dApps. One serves every vault in a process, and any number of runs may be suspended in it. */
export interface Sandbox {
  /**
   * Never throws for anything that the dApp does. Without a scheduler it stays synchronous for as long as `serve` does.
   * The dApp cannot tell the difference: calls are served one at a time, in the order they were made. If `serve` throws
   * or rejects, the run is dropped and that error is passed on.
   */
  run(program: Program, invocation: GuestInput, serve: Serve, scheduler?: RunPacing): Awaitable<SandboxResult>;
  /** Only compiles the dApp and runs its top level. Returns the fault that every run would meet there, if any. */
  load(program: Program): Fault | undefined;
}

/** Decides when each stretch of a run starts. A run that has one also ends a long stretch at its next call. */
export interface RunPacing {
  pace<Value>(stretch: () => Awaitable<Value>): Awaitable<Value>;
}

export type Program = { codeHash: Hash; manifest: Manifest; source: string; limits: Limits };

export type GuestInput = {
  action: string;
  /** Canonical JSON text. */
  payload: string;
  actor: Actor;
  /** The vault's, for `ctx.identity`. */
  publicKey: string;
  time: number;
  seed: string;
};

/**
 * Answers the JSON `{call, request}` with the JSON `{result}` or `{error: {code, data}}`. Resolving to
 * an error that is not JSON text ends the run with it, and no more of the dApp runs.
 *
 * | call | request | result |
 * |---|---|---|
 * | `storage.read` | `{key}` | `{value}`, or `{}` if absent |
 * | `storage.write` | `{key, value}` | `null` |
 * | `storage.delete` | `{key}` | `null` |
 * | `storage.list` | `{prefix?, after?, limit?}` | `[{key, value}]` |
 * | `identity` | `{}` | `null`: it only records the capability's use |
 * | `network.request`, `web.*`, `evidence.*` | the service's | the service's |
 * | `service.NAME`, for `ctx.call(NAME, request)` | any | any |
 */
export type Serve = (call: Bytes) => Uint8Array | Promise<Uint8Array | { error: Fault }>;

/** `result` is JSON text. `stack` and `console` are for the dApp's author and are never recorded. */
export type SandboxResult = ({ result: string } | { error: Fault; stack?: string }) & { console: string[] };
