// What the host, the prelude and the build agree on.

/** The prelude's functions. The binary exports a handle to each, and no dApp can reach one. */
export type Guest = {
  /** Takes the JSON `{manifest, memory}`, before the dApp loads. */
  prepare(text: string): void;
  /** Takes the dApp's module, as it evaluates. */
  adopt(module: Promise<{ run?: unknown }>): void;
  /** Takes the reason why the dApp did not compile. */
  refuse(error: Error): void;
  /** Takes the JSON `{action, payload, identity}`. */
  start(text: string): void;
  /** Takes the answer to the call that `next` gave. */
  answer(text: string): void;
  /** Says what is to happen now that no job is left: a `MESSAGE` and its text. */
  next(): string;
  fail(thrown: unknown): void;
  rejected(promise: unknown, reason: unknown): void;
  handled(promise: unknown): void;
};

export const GUEST_FUNCTIONS: (keyof Guest)[] = [
  "prepare",
  "adopt",
  "refuse",
  "start",
  "answer",
  "next",
  "fail",
  "rejected",
  "handled",
];

/** What the prelude can ask of the host in the middle of a turn. The host tells them apart by their first letters. */
export type HostFunctions = { print(line: string): void; seed(): string; burn(fuel: string): void };

export const HOST_FUNCTIONS: (keyof HostFunctions)[] = ["print", "seed", "burn"];

/** The first character of what `next` returns. */
export const MESSAGE = { loaded: "L", call: "C", result: "R", failure: "F", stalled: "S" } as const;

/** The dApp's module, as stacks name it. */
export const DAPP_FILE = "index.js";

/** The C stack lies below this address and grows down. All that outlives a call lies above. */
export const STACK_TOP = 1 << 20;
/** Reaching below this address trips the depth limit. */
export const STACK_FLOOR = 1 << 19;
/** In WASM frames, which is what the host's own stack holds. */
export const MAX_DEPTH = 1000;
export const PAGE = 1 << 16;

/** QuickJS's exports that the host uses. Every number is an address, and a handle is the address of a value. */
export const QUICKJS_FUNCTIONS = [
  "wasm_malloc",
  "wasm_free",
  "qjs_eval",
  "qjs_call",
  "qjs_new_string",
  "qjs_get_string_len",
  "qjs_free_cstring",
  "qjs_free_value",
  "qjs_dup_value",
  "qjs_is_exception",
  "qjs_get_exception",
  "qjs_execute_pending_job",
  "qjs_get_allocated_size",
  "qjs_set_gc_threshold",
] as const;

export type QuickJs<Name extends string = (typeof QUICKJS_FUNCTIONS)[number]> = Record<
  Name,
  (...args: number[]) => number
>;
