// The calls that a dApp has made and the host has yet to answer. They wait here, so they count against its memory.

import { define, runtimeError } from "./errors.ts";
import { stackOf } from "./failure.ts";
import { host } from "./host.ts";
import { hasOwn, NativeError, NativePromise, parse } from "./intrinsics.ts";
import { serialize } from "./json.ts";

/** The kernel may have read megabytes before it refuses a list as too large, and the dApp never pays to parse them. */
const OVER_LIMIT_FUEL = "2000000";

export type Method = (first?: unknown, second?: unknown) => Promise<unknown>;

type Call = {
  text: string;
  resolve(result: unknown): void;
  reject(error: unknown): void;
  /** Turns the host's result into the dApp's. */
  read: ((result: never) => unknown) | undefined;
  /** Where the dApp made it, for the stack of its error. */
  site: string | undefined;
  next: Call | undefined;
};

let first: Call | undefined;
let last: Call | undefined;

let resolveNewest: Call["resolve"];
let rejectNewest: Call["reject"];

/** One executor for every call, since a closure each would cost a tenth of a write's fuel. */
function capture(resolve: Call["resolve"], reject: Call["reject"]): void {
  resolveNewest = resolve;
  rejectNewest = reject;
}

/** Makes a method of `ctx`. `frame` gives its call's JSON; if that throws, the method rejects and nothing is sent. */
export function method<First, Second>(frame: (first: First, second: Second) => string, read?: Call["read"]): Method {
  return (firstArgument, secondArgument) => {
    let text: string;
    try {
      text = frame(firstArgument as First, secondArgument as Second);
    } catch (error) {
      return new NativePromise((_, reject) => reject(error));
    }
    // Only storage has a `read`, and a stack would cost more than its whole call.
    const site = read ? undefined : stackOf(new NativeError());
    const promise = new NativePromise(capture);
    const added: Call = { text, resolve: resolveNewest, reject: rejectNewest, read, site, next: undefined };
    if (last) last.next = added;
    else first = added;
    last = added;
    return promise;
  };
}

export function oldestCall(): string | undefined {
  return first?.text;
}

export function answerOldestCall(answer: string): void {
  const { resolve, reject, read, site, next } = first as Call;
  first = next;
  if (!next) last = undefined;
  try {
    const result = resultIn(answer);
    resolve(read ? read(result as never) : result);
  } catch (error) {
    if (site) define(error as Error, "stack", site, false);
    reject(error);
  }
}

/** Throws if the answer is an error. */
export function resultIn(answer: string): unknown {
  if (answer === '{"result":null}') return null;
  const parsed = parse(answer);
  if (!hasOwn(parsed, "error")) return parsed.result;
  if (parsed.error.code === "limit_exceeded") host.burn(OVER_LIMIT_FUEL);
  throw runtimeError(parsed.error.code, serialize(parsed.error.data, "error.data"));
}
