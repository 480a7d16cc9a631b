import { defineProperty, hasOwn, NativeError, parse, stringify } from "./intrinsics.ts";

const faults = new WeakMap<object, string>();
const remember = faults.set.bind(faults);

/** The JSON fault behind an error that the runtime made, whatever a dApp has since done to that error. */
export const faultBehind = faults.get.bind(faults) as (thrown: unknown) => string | undefined;

/**
 * An error that keeps its code if the dApp lets it escape. The dApp can put its message into an outcome, so that is
 * made here from the JSON `data`, and not from the host's wording, which may improve.
 */
export function runtimeError(code: string, data: string): Error {
  const details = parse(data);
  const said = hasOwn(details, "message") && typeof details.message === "string" ? details.message : data;
  const error = new NativeError(`${code}: ${said}`);
  define(error, "code", code);
  define(error, "data", details);
  remember(error, `{"code":${stringify(code)},"data":${data}}`);
  return error;
}

export function define(error: Error, name: string, value: unknown, enumerable = true): void {
  const descriptor = { __proto__: null, value, writable: true, enumerable, configurable: true };
  defineProperty(error, name, descriptor);
}
