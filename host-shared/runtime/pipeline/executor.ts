import { CounterfoilError } from "../../base/errors/error.ts";
import type { Awaitable, Platform } from "../../base/ports.ts";
import type { Answer, Effect } from "../../base/values/entry.ts";
import { type Bytes, decodeJson, encodeJson, type Json } from "../../base/values/json.ts";
import type { Admitted, Kernel, RunEnding, StampedIntent } from "../kernel/kernel.ts";
import type { Program, Sandbox, SandboxResult, Serve } from "../sandbox/contract.ts";
import { loadSandbox, SANDBOX_VERSION } from "../sandbox/index.ts";
import type { ReadBlob } from "./blobs.ts";
import { withNewerCalls } from "./newer-calls.ts";
import { Pacer } from "./pacer.ts";
import { PLANNER_ID, Planner } from "./planner.ts";
import { Programs } from "./programs.ts";
import type { RunDetails } from "./step.ts";

export type EffectRequest = { action: string; request: Json };

/** An effect's answer. If it `ends` the run, its error is the run's, and a dApp never sees it. */
export type EffectReply = { answer: Answer; ends?: true };

/** Where a run's effects are answered: by the world when it is live, and by the log when it is replayed. */
export interface Effects {
  answer(effect: EffectRequest): Promise<EffectReply>;
  /** What has been answered, once its blobs are durable. */
  sealed(): Awaitable<Effect[]>;
}

/** Takes an admitted run to its ending. Running and replaying both go through here, so they cannot differ. */
export class Executor {
  readonly programs: Programs;
  readonly #kernel: Kernel;
  readonly #platform: Platform;
  readonly #publicKey: string;
  readonly #planner: Planner;
  #sandbox?: Sandbox;

  constructor(kernel: Kernel, platform: Platform, publicKey: string, readBlob: ReadBlob) {
    this.programs = new Programs(kernel, readBlob);
    this.#kernel = kernel;
    this.#platform = platform;
    this.#publicKey = publicKey;
    this.#planner = new Planner(kernel);
  }

  /**
   * Calls `end` with nothing between it and the last look at the state, since other steps commit during any wait. A
   * refusal or a system rule was settled at admission, so for those it is called at once.
   */
  execute<Value>(
    admitted: Admitted,
    intent: StampedIntent,
    effects: Effects,
    end: (ending: RunEnding, remarks: RunDetails) => Value,
  ): Awaitable<Value> {
    if (admitted.refusal || admitted.route === "system") return end({ sandbox: SANDBOX_VERSION }, {});
    if (admitted.route === "dapp") return this.#runDApp(admitted, intent, effects, end);
    return effects
      .answer({ action: intent.action, request: JSON.parse(admitted.payload) })
      .then(async ({ answer }) => end({ effects: await effects.sealed(), sandbox: SANDBOX_VERSION }, { answer }));
  }

  async #runDApp<Value>(
    { run, dappId, payload }: Admitted & { route: "dapp" },
    { action, actor, time, seed, rules }: StampedIntent,
    effects: Effects,
    end: (ending: RunEnding, remarks: RunDetails) => Value,
  ): Promise<Value> {
    this.#sandbox ??= await loadSandbox(this.#platform);
    // Its installs wait in this run's queue, so it is still there. In a witness that leaves it out, it is not.
    const program = await this.programs.load(dappId);
    if (!program) throw new CounterfoilError("not_installed", `${dappId} has a route but no code.`);

    // Code that cannot be read must stop the run before it has any effect.
    await this.programs.load(PLANNER_ID);

    const invocation = { action, payload, actor, publicKey: this.#publicKey, time, seed };
    const serve: Serve = (call) => this.#serve(run, call, effects);
    const ending = await this.#sandbox.run(withNewerCalls(program, rules), invocation, serve, Pacer.of(this.#platform));
    const outcome = this.#recordable(ending);
    const sealed = await effects.sealed();

    while (this.programs.loaded(PLANNER_ID) === undefined) await this.programs.load(PLANNER_ID);
    const plan = outcome.result === undefined ? {} : this.#plan(this.#sandbox, program, action, outcome.result);
    const remarks = { console: ending.console, stack: "stack" in ending ? ending.stack : undefined };
    return end({ effects: sealed, ...outcome, ...plan, sandbox: SANDBOX_VERSION }, remarks);
  }

  #serve(run: number, call: Bytes, effects: Effects): ReturnType<Serve> {
    const reply = this.#kernel.call(run, call);
    if (reply.tag === "answer") return reply.val;
    return effects.answer(decodeJson(reply.val)).then(({ answer: { trace: _, ...answer }, ends }) => {
      return ends && "error" in answer ? { error: answer.error } : encodeJson(answer);
    });
  }

  /** A result or an error with no canonical form fails the step, naming the path. */
  #recordable(ending: SandboxResult): Pick<RunEnding, "result" | "error"> {
    try {
      if ("result" in ending) return { result: decodeJson(this.#kernel.canonicalText(ending.result)) };
      return { error: decodeJson(this.#kernel.canonical(ending.error)) };
    } catch (error) {
      if (!(error instanceof CounterfoilError)) throw error;
      const path = String(error.data.path);
      const root = "result" in ending ? "result" : "error";
      return {
        error: {
          code: error.code,
          data: { ...error.data, path: /^(\[|$)/.test(path) ? root + path : `${root}.${path}` },
        },
      };
    }
  }

  #plan(sandbox: Sandbox, dapp: Program, action: string, result: Json): Pick<RunEnding, "planner" | "widgets"> {
    const planner = this.programs.loaded(PLANNER_ID);
    return planner
      ? { planner: planner.codeHash, widgets: this.#planner.plan(sandbox, planner, dapp, action, result) }
      : {};
  }
}
