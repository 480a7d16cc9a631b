import { failure } from "../../base/errors/failure.ts";
import type { Awaitable } from "../../base/ports.ts";
import type { Fault } from "../../base/values/entry.ts";
import { type Bytes, decodeJson, encodeJson, fromUtf8, utf8 } from "../../base/values/json.ts";
import type { Limits } from "../../base/values/manifest.ts";
import type { GuestInput, Program, RunPacing, SandboxResult, Serve } from "./contract.ts";
import { MESSAGE } from "./guest-interface.ts";
import { applyChanges, findChanges, type HeapChanges } from "./heap-changes.ts";
import type { ImageCache } from "./image-cache.ts";
import { limitsOf } from "./limits.ts";
import type { Machine, MachineHost } from "./machine.ts";
import { authorsStack } from "./stack.ts";

const STRETCH_MS = 10;

/** What all runs share. `resident` is the unfinished run whose state is in the machine. */
export type SandboxPool = { machine: Machine; images: ImageCache; resident?: Run };

/** One run of a dApp. While it waits for an answer it stays in the machine, until another run needs that. */
export class Run implements MachineHost {
  readonly limits: Required<Limits>;
  readonly #shared: SandboxPool;
  readonly #program: Program;
  readonly #invocation: GuestInput;
  readonly #scheduler?: RunPacing;
  #console: string[] = [];
  /** Whether it has read the time or the seed. A top level that has cannot be reused. */
  #particular = false;
  #base: Bytes;
  #suspended?: { changes: HeapChanges; fuel: bigint };

  constructor(shared: SandboxPool, program: Program, invocation: GuestInput, scheduler?: RunPacing) {
    this.limits = limitsOf(program.limits);
    this.#shared = shared;
    this.#program = program;
    this.#invocation = invocation;
    this.#scheduler = scheduler;
    this.#base = shared.machine.pristine;
  }

  now(): number {
    this.#particular = true;
    return this.#invocation.time;
  }

  seed(): string {
    this.#particular = true;
    return this.#invocation.seed;
  }

  print(line: string): void {
    this.#console.push(line);
  }

  execute(serve: Serve): Awaitable<SandboxResult> {
    return this.#pace(() => this.#load() ?? this.#start(serve));
  }

  /** The fault of a top level that fails at any time and with any seed. */
  check(): Fault | undefined {
    const ending = this.#load();
    const fault = ending && "error" in ending ? ending.error : undefined;
    return this.#particular && fault?.code !== "invalid_dapp" ? undefined : fault;
  }

  /** Puts the dApp in the machine with its top level run. Returns the ending if that fails. */
  #load(): SandboxResult | undefined {
    const { machine, images } = this.#shared;
    const { codeHash, manifest, source } = this.#program;
    const { fuel, memory } = this.limits;
    // One dApp is given more capabilities under newer rules, and its image holds the `ctx` made from them.
    const key = `${codeHash} ${fuel} ${memory} ${manifest.capabilities.length}`;
    this.#vacate();

    const cached = images.get(key);
    machine.restore(cached ?? { heap: machine.pristine, fuel: BigInt(fuel) }, this);
    if (cached) {
      this.#base = cached.heap;
      this.#console = cached.console.slice();
      return undefined;
    }
    try {
      const message = machine.load(encodeJson({ manifest, memory }), source);
      if (kindOf(message) !== MESSAGE.loaded) return this.#endingIn(message);
    } catch (thrown) {
      return this.#failed(machine.faultFor(thrown));
    }
    if (this.#particular) return undefined;
    this.#base = machine.heap.slice();
    images.add(key, { heap: this.#base, fuel: machine.fuel, console: this.#console.slice() });
    return undefined;
  }

  #start(serve: Serve): Awaitable<SandboxResult> {
    const { action, payload, actor, publicKey } = this.#invocation;
    const { id, capabilities } = this.#program.manifest;
    // Member by member, since a replayed actor's come in another order.
    const identity = capabilities.includes("identity")
      ? JSON.stringify({ actor: { name: actor.name, role: actor.role }, dappId: id, publicKey })
      : null;
    const text = utf8(`{"action":${JSON.stringify(action)},"payload":${payload},"identity":${identity}}`);
    return this.#advance("start", text, serve);
  }

  #pace(stretch: () => Awaitable<SandboxResult>): Awaitable<SandboxResult> {
    return this.#scheduler ? this.#scheduler.pace(stretch) : stretch();
  }

  /** One stretch: it runs until the ending, an answer that has to be waited for, or a call once its time is up. */
  #advance(firstEntry: "start" | "answer", firstText: Uint8Array, serve: Serve): Awaitable<SandboxResult> {
    const shared = this.#shared;
    let until: number | undefined;
    for (let entry = firstEntry, text = firstText; ; entry = "answer") {
      if (this.#suspended) this.#resume(this.#suspended.changes, this.#suspended.fuel);
      // From after the copying, or two runs with large heaps would do little else.
      until ??= performance.now() + STRETCH_MS;
      shared.resident = undefined;
      let message: Bytes;
      try {
        message = shared.machine.turn(entry, text);
      } catch (thrown) {
        return this.#failed(shared.machine.faultFor(thrown));
      }
      if (kindOf(message) !== MESSAGE.call) return this.#endingIn(message);
      shared.resident = this;
      const answer = serve(message.subarray(1));
      if (answer instanceof Promise || (this.#scheduler && performance.now() > until)) {
        return Promise.resolve(answer).then((given) =>
          "error" in given ? this.#halt(given.error) : this.#pace(() => this.#advance("answer", given, serve)),
        );
      }
      text = answer;
    }
  }

  /** Drops the run where it waits, so that no `catch` or `finally` of the dApp's runs. */
  #halt(error: Fault): SandboxResult {
    if (this.#shared.resident === this) this.#shared.resident = undefined;
    return this.#failed(error);
  }

  /** Copies out whichever run is waiting in the machine. */
  #vacate(): void {
    const { machine, resident } = this.#shared;
    if (resident) resident.#suspended = { changes: findChanges(resident.#base, machine.heap), fuel: machine.fuel };
    this.#shared.resident = undefined;
  }

  #resume(changes: HeapChanges, fuel: bigint): void {
    const { machine } = this.#shared;
    this.#vacate();
    machine.restore({ heap: this.#base, fuel }, this, changes.length);
    applyChanges(changes, machine.heap);
    this.#suspended = undefined;
  }

  #endingIn(message: Bytes): SandboxResult {
    const text = message.subarray(1);
    if (kindOf(message) === MESSAGE.result) return { result: fromUtf8(text), console: this.#console };
    if (kindOf(message) !== MESSAGE.failure) return this.#failed(failure("dapp_stalled").fault);
    const { error, stack } = decodeJson<{ error: Fault; stack: string }>(text);
    return { error, stack: authorsStack(stack, this.#program.source), console: this.#console };
  }

  #failed(error: Fault): SandboxResult {
    return { error, console: this.#console };
  }
}

const kindOf = (message: Bytes): string => String.fromCharCode(message[0] ?? 0);
