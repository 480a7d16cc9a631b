// Built-ins as they were before any dApp ran. A dApp can replace every global and prototype, so whatever runs after it
// has loaded uses only these and plain syntax: no methods, no iterators, and no members that a value might lack.

export const { create, defineProperty, freeze, getPrototypeOf, hasOwn, keys } = Object;
export const { parse, stringify } = JSON;
export const { isArray } = Array;
export const NativeError = Error;
export const NativePromise = Promise;
export const NativeProxy = Proxy;
export const toText = String;

function uncurry<Self, Args extends unknown[], Result>(
  method: (this: Self, ...args: Args) => Result,
): (self: Self, ...args: Args) => Result {
  return Function.prototype.call.bind(method);
}

export const slice = uncurry(String.prototype.slice);
export const charCodeAt = uncurry(String.prototype.charCodeAt);
export const toWellFormed = uncurry(String.prototype.toWellFormed);
export const exec = uncurry(RegExp.prototype.exec);
export const sort = uncurry(Array.prototype.sort);

/** Text cut to a length that is safe to record. */
export function clip(text: string, length: number): string {
  return toWellFormed(text.length > length ? `${slice(text, 0, length)}…` : text);
}
