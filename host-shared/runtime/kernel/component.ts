import { instantiate, type Root } from "../../../wit/generated/core.js";
import type { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf } from "../../base/errors/failure.ts";
import type { Platform } from "../../base/ports.ts";
import type { Fault } from "../../base/values/entry.ts";
import { decodeJson } from "../../base/values/json.ts";

export type Component = Root;

/** A new instance, with memory of its own. One that has trapped must be discarded. */
export async function instantiateComponent(platform: Platform): Promise<Component> {
  const module = await platform.wasm("core");
  return instantiate(() => module, {}) as Component;
}

/** Calls a function that returns `result<_, fault>`, and throws its fault in words. */
export function unwrap<Value>(call: () => Value): Value {
  try {
    return call();
  } catch (error) {
    throw faultIn(error) ?? error;
  }
}

function faultIn(error: unknown): CounterfoilError | undefined {
  const payload = (error as { payload?: unknown } | undefined)?.payload;
  return payload instanceof Uint8Array ? errorOf(decodeJson<Fault>(payload)) : undefined;
}
