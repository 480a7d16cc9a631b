import type { Platform } from "../../base/ports.ts";
import type { Actor, Effect, Fault, Input, Receipt } from "../../base/values/entry.ts";
import { type Bytes, decodeJson, encodeJson, fromUtf8, type Hash, type Json, utf8 } from "../../base/values/json.ts";
import type { Limits } from "../../base/values/manifest.ts";
import type { Decision, Permits, ToolCall } from "../../base/values/records.ts";
import type { Layout, Widget } from "../../base/values/widgets.ts";
import { type Component, instantiateComponent, unwrap } from "./component.ts";
import { KernelState } from "./state.ts";

export type StampedIntent = {
  action: string;
  payload: Json;
  actor: Actor;
  time: number;
  seed: string;
  idempotencyKey?: string;
  fingerprint?: Hash;
  retries?: Input["retries"];
  /** Set by the pipeline and the verifier alone, for the system rules that no caller may name. */
  internal?: true;
  /** Set by the verifier alone: the version of the rules that the entry ran under. */
  rules?: number;
};

export type Admitted = {
  run: number;
  /** Canonical JSON text. */
  payload: string;
  /** Of the action and the payload. */
  digest: Hash;
  refusal?: Fault;
} & ({ route: "system" | "service" } | { route: "dapp"; dappId: string; codeHash: Hash; limits: Limits });

/** `repeat` is the step that first used the intent's idempotency key. */
export type Admission = Admitted | { repeat: number };

/** What the host learnt while a run was under way. The kernel decides what of it counts. */
export type RunEnding = {
  result?: Json;
  error?: Fault;
  effects?: Effect[];
  widgets?: Widget[];
  planner?: Hash;
  sandbox: string;
};

export type KeyRange = { prefix?: string; after?: string; limit?: number };

const scratch = new Uint8Array(16 << 10);
const encoder = new TextEncoder();

/** UTF-8 that lasts until the next call. The bindings copy it at once, and a new buffer costs as much as a small call. */
function lend(text: string): Bytes {
  return 3 * text.length > scratch.length ? utf8(text) : scratch.subarray(0, encoder.encodeInto(text, scratch).written);
}

/** wit/kernel.wit with values for bytes. It decides nothing. A fault is thrown as a `CounterfoilError`. */
export class Kernel {
  readonly state: KernelState = new KernelState(this);
  readonly #canonical: Component["canonical"];
  readonly #kernel: Component["kernel"];

  private constructor({ canonical, kernel }: Component) {
    this.#canonical = canonical;
    this.#kernel = kernel;
  }

  static async create(platform: Platform): Promise<Kernel> {
    return new Kernel(await instantiateComponent(platform));
  }

  /** The canonical form of JSON text. Unlike `JSON.parse`, it notices duplicate keys and rounded numbers. */
  canonicalText(text: string): Bytes {
    return unwrap(() => this.#canonical.canonicalize(lend(text))) as Bytes;
  }

  /** The canonical form of a value that the host built. */
  canonical(value: unknown): Bytes {
    return this.canonicalText(JSON.stringify(value));
  }

  /** SHA-256 of a value's canonical form. */
  digest(value: unknown): Hash {
    return this.#canonical.sha256(this.canonical(value));
  }

  admit(intent: StampedIntent): Admission {
    return decodeJson(unwrap(() => this.#kernel.admit(lend(JSON.stringify(intent)))));
  }

  call(run: number, request: Bytes): { tag: "answer" | "effect"; val: Uint8Array } {
    return this.#kernel.call(run, request);
  }

  /** Returns the entry, with a signature of zeros. */
  commit(run: number, ending: RunEnding, now: number): Bytes {
    return this.#kernel.commit(run, lend(JSON.stringify({ ...ending, now }))) as Bytes;
  }

  discard(run: number): void {
    this.#kernel.discard(run);
  }

  link(entry: Bytes): void {
    unwrap(() => this.#kernel.link(entry));
  }

  apply(entry: Bytes): void {
    unwrap(() => this.#kernel.apply(entry));
  }

  /** What the run would have recorded, if that is not this entry. */
  rehearse(run: number, ending: RunEnding, entry: Bytes): Json | undefined {
    const recorded = this.#kernel.rehearse(run, lend(JSON.stringify(ending)), entry);
    return recorded && decodeJson(recorded);
  }

  read<Value = Json>(space: string, key: string): Value | undefined {
    const value = this.#kernel.read(encodeJson({ key, space }));
    return value && decodeJson<Value>(value);
  }

  scan<Value = Json>(space: string, range: KeyRange = {}): { key: string; value: Value }[] {
    return JSON.parse(fromUtf8(this.#kernel.scan(encodeJson({ ...range, space }))));
  }

  permits(request: { actor: Actor; dappId?: string; origin: string; path: string; time: number }): Permits {
    return decodeJson(this.#kernel.permits(encodeJson(request)));
  }

  decision(request: ToolCall & { actor: Actor; time: number }): Decision {
    return decodeJson(this.#kernel.permits(encodeJson(request)));
  }

  layout(widgets: Widget[]): Layout {
    return decodeJson(this.#kernel.layout(encodeJson(widgets)));
  }

  snapshot(): Bytes {
    return this.#kernel.snapshot() as Bytes;
  }

  restore(trees: Bytes, receipt: Receipt): void {
    unwrap(() => this.#kernel.restore(trees, encodeJson(receipt)));
  }

  watch(): void {
    this.#kernel.watch();
  }

  witness(): Bytes {
    return this.#kernel.witness() as Bytes;
  }

  get lacksWitness(): boolean {
    return this.#kernel.lacksWitness();
  }
}
