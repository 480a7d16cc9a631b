// The calls that a dApp has made and the host has yet to answer. They wait here, so they count against its memory.

import { runtimeError } from "./errors.ts";
import { hasOwn, NativePromise, parse } from "./intrinsics.ts";
import { serialize } from "./json.ts";

type Call = {
  text: string;
  resolve(result: unknown): void;
  reject(error: unknown): void;
  /** Turns the host's result into the dApp's. */
  read: ((result: never) => unknown) | undefined;
  next: Call | undefined;
};

let first: Call | undefined;
let last: Call | undefined;

/** `frame` makes the call's JSON. If it throws, the promise rejects and nothing is sent. */
export function call(frame: () => string, read?: Call["read"]): Promise<unknown> {
  return new NativePromise((resolve, reject) => {
    const added: Call = { text: frame(), resolve, reject, read, next: undefined };
    if (last) last.next = added;
    else first = added;
    last = added;
  });
}

export function oldestCall(): string | undefined {
  return first?.text;
}

export function answerOldestCall(answer: string): void {
  const { resolve, reject, read, next } = first as Call;
  first = next;
  if (!next) last = undefined;
  try {
    const result = resultIn(answer);
    resolve(read ? read(result as never) : result);
  } catch (error) {
    reject(error);
  }
}

/** Throws if the answer is an error. */
export function resultIn(answer: string): unknown {
  if (answer === '{"result":null}') return null;
  const parsed = parse(answer);
  if (!hasOwn(parsed, "error")) return parsed.result;
  throw runtimeError(parsed.error.code, serialize(parsed.error.data, "error.data"));
}
