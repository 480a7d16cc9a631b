import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf } from "../../base/errors/failure.ts";
import type { Platform } from "../../base/ports.ts";
import type { Answer, Effect, Entry, Fault } from "../../base/values/entry.ts";
import { type Bytes, decodeJson, type Json } from "../../base/values/json.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { isSystemWrite } from "../kernel/state.ts";
import { SANDBOX_VERSION } from "../sandbox/index.ts";
import { boundedAnswer, type ReadBlob } from "./blobs.ts";
import { type EffectReply, type EffectRequest, type Effects, Executor } from "./executor.ts";
import { OpenOperations } from "./open-operations.ts";

const NEWEST_RULES = 2;

export type Replayed =
  | { verdict: "passed" }
  | { verdict: "unchecked"; reason: "aborted" | "runtime" | "blob_missing" | "dense" }
  /** `replayed` is what the step would have recorded, where it ran to an end: its input, outcome and part of a receipt. */
  | { verdict: "failed"; problem: string; replayed?: Json };

/** Runs recorded steps again, against a kernel that holds the state before each. */
export class Replayer {
  readonly #kernel: Kernel;
  readonly #readBlob: ReadBlob;
  readonly #executor: Executor;
  readonly #operations: OpenOperations;

  constructor(kernel: Kernel, platform: Platform, publicKey: string, readBlob: ReadBlob) {
    this.#kernel = kernel;
    this.#readBlob = readBlob;
    this.#operations = new OpenOperations(kernel);
    this.#executor = new Executor(kernel, platform, publicKey, readBlob);
  }

  /** Changes no state: apply the entry afterwards, whatever the verdict, before replaying the next. */
  async replay(entry: Entry, bytes: Bytes): Promise<Replayed> {
    try {
      return await this.#replay(entry, bytes);
    } catch (error) {
      if (!(error instanceof CounterfoilError) || error.code === "vault_unavailable") throw error;
      if (error.code === "blob_missing") return { verdict: "unchecked", reason: "blob_missing" };
      return { verdict: "failed", problem: error.message };
    } finally {
      this.#executor.programs.notice(entry.receipt.intent);
    }
  }

  /** In place of `replay`, for an entry that is too dense to parse whole. */
  passOver({ receipt }: Entry): Replayed {
    this.#executor.programs.notice(receipt.intent);
    return { verdict: "unchecked", reason: "dense" };
  }

  async #replay({ receipt, input, outcome }: Entry, bytes: Bytes): Promise<Replayed> {
    const { effects, runtime, ...intent } = input;
    const otherSandbox = receipt.dappId !== null && runtime.sandbox !== SANDBOX_VERSION;
    if (runtime.rules > NEWEST_RULES) return { verdict: "unchecked", reason: "runtime" };
    const leftOut = this.#operations.follow({ receipt, input, outcome });
    if (leftOut) return { verdict: "failed", problem: leftOut };
    const mismatch = this.#checkEffects(input, bytes);
    if (mismatch) return { verdict: "failed", problem: errorOf(mismatch).message };
    if (otherSandbox) return { verdict: "unchecked", reason: "runtime" };
    // What the run saw before its grant changed is not in the log.
    if ("error" in outcome && outcome.error.code === "aborted" && !receipt.intent.startsWith("system.")) {
      const wrote = !outcome.writes.every(isSystemWrite);
      return wrote
        ? { verdict: "failed", problem: "An aborted run has writes." }
        : { verdict: "unchecked", reason: "aborted" };
    }

    const admitted = this.#kernel.admit({ ...intent, rules: runtime.rules, internal: true });
    if ("repeat" in admitted)
      return { verdict: "failed", problem: `Its idempotency key was used in step ${admitted.repeat}.` };
    try {
      // A service step's answer is not run through anything, so it replays even when that blob is pruned.
      const sealed = new SealedEffects(effects, admitted.route === "dapp" ? this.#readBlob : undefined);
      const replayed = await this.#executor.execute(admitted, { ...intent, rules: runtime.rules }, sealed, (ending) => {
        return this.#kernel.rehearse(admitted.run, { ...ending, sandbox: runtime.sandbox }, bytes);
      });
      return replayed
        ? { verdict: "failed", problem: "It ends differently when run again.", replayed }
        : { verdict: "passed" };
    } finally {
      this.#kernel.discard(admitted.run);
    }
  }

  /** Has the kernel compare the effects with their write-aheads, which takes no code and no blob. */
  #checkEffects({ effects, runtime, ...intent }: Entry["input"], bytes: Bytes): Fault | undefined {
    if (runtime.rules < 2 || !effects.some((each) => each.operations.length > 0 || each.reused || each.error)) return;
    const admitted = this.#kernel.admit({ ...intent, rules: runtime.rules, internal: true });
    if ("repeat" in admitted) return;
    // No entry has this ending, so the kernel answers with what it would record.
    const ending = { effects, sandbox: "" };
    const fault: Fault | undefined = Object(this.#kernel.rehearse(admitted.run, ending, bytes)).outcome?.error;
    return fault?.code === "effect_mismatch" && "problem" in fault.data ? fault : undefined;
  }
}

/** Answers a run from its entry, for as long as it asks for exactly what was sealed. */
class SealedEffects implements Effects {
  readonly #effects: Effect[];
  readonly #readBlob?: ReadBlob;
  #answered = 0;

  constructor(effects: Effect[], readBlob?: ReadBlob) {
    this.#effects = effects;
    this.#readBlob = readBlob;
  }

  async answer({ action, request }: EffectRequest): Promise<EffectReply> {
    const index = this.#answered++;
    const sealed = this.#effects[index];
    if (sealed?.action !== action || JSON.stringify(sealed.request) !== JSON.stringify(request)) {
      const asked = `${action} ${JSON.stringify(request).slice(0, 200)}`;
      throw new CounterfoilError("effect_mismatch", `Effect ${index} asks for ${asked}, which is not what was sealed.`);
    }
    if (!this.#readBlob) return { answer: { result: null } };
    return { answer: decodeJson<Answer>(boundedAnswer(await this.#readBlob(sealed.answer))), ends: sealed.ends };
  }

  sealed(): Effect[] {
    return this.#effects.slice(0, this.#answered);
  }
}
