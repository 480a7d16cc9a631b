// The prelude: the runtime's side of a run, inside QuickJS. The build runs it once and bakes the heap into the binary.

import type { Manifest } from "../../../base/values/manifest.ts";
import { type Guest, HOST_FUNCTIONS, MESSAGE } from "../guest-interface.ts";
import { answerOldestCall, oldestCall, resultIn } from "./calls.ts";
import { createContext } from "./context.ts";
import { runtimeError } from "./errors.ts";
import { describeFailure, wordsOf } from "./failure.ts";
import { setUpGlobals } from "./globals.ts";
import { host } from "./host.ts";
import { clip, create, parse, stringify } from "./intrinsics.ts";
import { deepFreeze, serialize } from "./json.ts";
import { type Check, compileSchema } from "./schema.ts";

type Run = (intent: { action: string; payload: unknown }, ctx: object) => unknown;
type Start = { action: string; payload: unknown; identity: unknown };

const inputs: Record<string, Check> = create(null);
const outputs: Record<string, Check> = create(null);
let dappId: string;
let memory: number;
let ctx: object;
let run: Run;

let identity: unknown;
/** `ctx.identity` answers at once. The kernel is asked next, before anything that was learnt can leave the run. */
let identityCheck: "unused" | "due" | "done" = "unused";

let success: string | undefined;
let failure: string | undefined;

/** Rejections that nothing has handled, by promise. One left at the end fails the run, so no refusal goes unseen. */
const unhandled = new Map<unknown, unknown>();
const addUnhandled = unhandled.set.bind(unhandled);
const removeUnhandled = unhandled.delete.bind(unhandled);
const eachUnhandled = unhandled.forEach.bind(unhandled);

function fail(thrown: unknown): void {
  failure ??= MESSAGE.failure + describeFailure(thrown, dappId, memory);
}

function refuseSource(problem: string): Error {
  return runtimeError("invalid_dapp", `{"dappId":${stringify(dappId)},"problem":${stringify(clip(problem, 500))}}`);
}

function enforce(check: Check, value: unknown, code: string, root: string): void {
  const found = check(value);
  if (!found) return;
  throw runtimeError(code, `{"path":${stringify(clip(root + found.path, 500))},"problem":${stringify(found.problem)}}`);
}

function useIdentity(): unknown {
  if (identityCheck === "unused") identityCheck = "due";
  return deepFreeze(identity);
}

function answerIdentity(answer: string): void {
  identityCheck = "done";
  try {
    resultIn(answer);
  } catch (refusal) {
    failure = undefined;
    fail(refusal);
  }
}

const guest: Guest = {
  prepare(text) {
    const given: { manifest: Manifest; memory: number } = parse(text);
    dappId = given.manifest.id;
    memory = given.memory;
    ctx = createContext(given.manifest.capabilities, useIdentity);
    try {
      for (const [action, { input, output }] of Object.entries(given.manifest.intents)) {
        if (input) inputs[action] = compileSchema(input);
        if (output) outputs[action] = compileSchema(output);
      }
    } catch (error) {
      fail(refuseSource(`has a schema that does not compile: ${wordsOf(error)}`));
    }
  },

  async adopt(module) {
    try {
      const exported = (await module).run;
      if (typeof exported !== "function") throw refuseSource("must export a function named run");
      run = exported as Run;
      success = MESSAGE.loaded;
    } catch (thrown) {
      fail(thrown);
    }
  },

  refuse(error) {
    // Only a size that is too large comes this way once the dApp's code has started.
    if (error.name === "InternalError") return fail(error);
    const place = /index\.js:\d+(:\d+)?/.exec(error.stack ?? "");
    fail(refuseSource(`does not compile: ${wordsOf(error)}${place ? ` at ${place[0]}` : ""}`));
  },

  async start(text) {
    success = undefined;
    try {
      const given: Start = parse(text);
      const { action, payload } = given;
      identity = given.identity;
      const input = inputs[action];
      if (input) enforce(input, payload, "invalid_input", "payload");
      const result = serialize((await run({ action, payload }, ctx)) ?? null, "result");
      const output = outputs[action];
      if (output) enforce(output, parse(result), "invalid_output", "result");
      success = MESSAGE.result + result;
    } catch (thrown) {
      fail(thrown);
    }
  },

  answer(text) {
    if (identityCheck === "due") answerIdentity(text);
    else answerOldestCall(text);
  },

  next() {
    if (identityCheck !== "due" && failure === undefined && oldestCall() === undefined) eachUnhandled(fail);
    if (identityCheck === "due") return `${MESSAGE.call}{"call":"identity","request":{}}`;
    const waiting = oldestCall();
    return failure ?? (waiting === undefined ? (success ?? MESSAGE.stalled) : MESSAGE.call + waiting);
  },

  fail,
  rejected: (promise, reason) => void addUnhandled(promise, reason),
  handled: (promise) => void removeUnhandled(promise),
};

export function boot(...functions: unknown[]): Guest {
  Object.assign(host, Object.fromEntries(HOST_FUNCTIONS.map((name, index) => [name, functions[index]])));
  setUpGlobals();
  return guest;
}
