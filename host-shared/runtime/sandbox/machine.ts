import { failure } from "../../base/errors/failure.ts";
import type { Fault } from "../../base/values/entry.ts";
import { type Bytes, fromUtf8, utf8 } from "../../base/values/json.ts";
import type { Limits } from "../../base/values/manifest.ts";
import {
  DAPP_FILE,
  GUEST_FUNCTIONS,
  type Guest,
  MAX_DEPTH,
  PAGE,
  type QuickJs,
  STACK_FLOOR,
  STACK_TOP,
} from "./guest-interface.ts";

const EVAL_AS_MODULE = 1;
/** Room to allocate before the collector first runs, so that a short run never pays for it. */
const COLLECTOR_HEADROOM = 1 << 20;
const ERRNO_UNSUPPORTED = 52;

type Exports = QuickJs &
  Record<keyof Guest | "nothing" | "scratch" | "depth" | "lowest", { value: number }> & {
    memory: WebAssembly.Memory;
    fuel: { value: bigint };
    /** Puts the stack back to empty and all zeros, wherever a trap left it. */
    unwind(): void;
  };

/** All that the code in the machine can learn or affect, besides its calls. */
export interface MachineHost {
  readonly limits: Required<Limits>;
  now(): number;
  seed(): string;
  print(line: string): void;
}

/** The whole state of the machine between two turns: its memory above the stack, and the fuel that is left. */
export type Image = { heap: Bytes; fuel: bigint };

class MemoryCapReached extends Error {}

/** The one instance of QuickJS. What it does depends on the image last restored, and on nothing before that. */
export class Machine {
  /** The heap with the prelude in it and no dApp. */
  readonly pristine: Bytes;
  readonly #vm: Exports;
  readonly #guest: Record<keyof Guest, number>;
  readonly #nothing: number;
  /** Two words, for arguments and lengths. */
  readonly #scratch: number;
  #bytes: Bytes;
  #view: DataView;
  /** Where the current run's memory ends. All above it is zero. */
  #end: number;
  #surroundings!: MachineHost;

  static async create(module: WebAssembly.Module): Promise<Machine> {
    const unsupported = (): number => ERRNO_UNSUPPORTED;
    const nothing = (): number => 0;
    const instance = await WebAssembly.instantiate(module, {
      env: {
        grow: (pages: number) => machine.#grow(pages),
        host_call: (name: number, _length: number, _self: number, _count: number, args: number) =>
          machine.#hostCall(name, args),
        host_promise_rejection: (promise: number, reason: number, handled: number) =>
          machine.#trackRejection(promise, reason, handled),
        host_get_timezone_offset: nothing,
        host_interrupt: nothing,
        host_module_normalize: nothing,
        host_module_load: nothing,
      },
      wasi_snapshot_preview1: {
        clock_time_get: (_clock: number, _precision: bigint, at: number) => machine.#tellTime(at),
        fd_close: unsupported,
        fd_fdstat_get: unsupported,
        fd_seek: unsupported,
        fd_write: unsupported,
        random_get: unsupported,
      },
    });
    const machine: Machine = new Machine(instance.exports as unknown as Exports);
    return machine;
  }

  private constructor(vm: Exports) {
    this.#vm = vm;
    this.#guest = Object.fromEntries(GUEST_FUNCTIONS.map((name) => [name, vm[name].value])) as Record<
      keyof Guest,
      number
    >;
    this.#nothing = vm.nothing.value;
    this.#scratch = vm.scratch.value;
    this.#bytes = new Uint8Array(vm.memory.buffer);
    this.#view = new DataView(vm.memory.buffer);
    this.#end = this.#bytes.length;
    this.pristine = this.#bytes.slice(STACK_TOP);
  }

  /** A view, which the next turn changes. */
  get heap(): Bytes {
    return this.#bytes.subarray(STACK_TOP, this.#end);
  }

  get fuel(): bigint {
    return this.#vm.fuel.value;
  }

  /** `length` is the heap's, where it has grown beyond the image. */
  restore({ heap, fuel }: Image, surroundings: MachineHost, length: number = heap.length): void {
    this.#vm.unwind();
    this.#vm.fuel.value = fuel;
    this.#bytes.set(heap, STACK_TOP);
    this.#bytes.fill(0, STACK_TOP + heap.length, this.#end);
    this.#end = STACK_TOP + length;
    this.#surroundings = surroundings;
  }

  /** Compiles the dApp and runs its top level. Returns the prelude's next message. */
  load(preparation: Bytes, source: string): Bytes {
    const vm = this.#vm;
    this.#call(this.#guest.prepare, this.#newString(preparation));
    const code = utf8(`${source}\0${DAPP_FILE}\0`);
    const start = this.#put(code);
    const name = code.length - DAPP_FILE.length - 1;
    const module = vm.qjs_eval(start, name - 1, start + name, EVAL_AS_MODULE);
    vm.wasm_free(start);
    if (vm.qjs_is_exception(module)) this.#call(this.#guest.refuse, vm.qjs_get_exception());
    else this.#call(this.#guest.adopt, module);
    const message = this.#settle();
    vm.qjs_set_gc_threshold(vm.qjs_get_allocated_size() + COLLECTOR_HEADROOM);
    return message;
  }

  /** Gives the prelude a text, and runs until only the host can go on. Returns the prelude's next message. */
  turn(entry: "start" | "answer", text: Uint8Array): Bytes {
    // A run that was suspended finds a wiped stack, so one that was not must find the same.
    this.#vm.unwind();
    this.#call(this.#guest[entry], this.#newString(text));
    return this.#settle();
  }

  /** The fault for what `load` or `turn` threw. Anything that is the host's trouble, and not the dApp's, is thrown on. */
  faultFor(thrown: unknown): Fault {
    const { fuel, memory } = this.#surroundings.limits;
    const over = (what: string, limit: number, unit: string): Fault =>
      failure("limit_exceeded", { what, limit, unit }).fault;
    if (thrown instanceof MemoryCapReached) return over("This run's memory", memory, "bytes");
    if (!(thrown instanceof WebAssembly.RuntimeError)) throw thrown;
    if (this.fuel < 0) return over("This run's work", fuel, "fuel");
    if (this.#vm.depth.value > MAX_DEPTH) return over("This run's call depth", MAX_DEPTH, "frames");
    if (this.#vm.lowest.value < STACK_FLOOR) return over("This run's stack", STACK_TOP - STACK_FLOOR, "bytes");
    return failure("dapp_crashed").fault;
  }

  #settle(): Bytes {
    const vm = this.#vm;
    for (let ran = 1; ran !== 0; ) {
      ran = vm.qjs_execute_pending_job();
      if (ran < 0) this.#call(this.#guest.fail, vm.qjs_get_exception());
    }
    const message = vm.qjs_call(this.#guest.next, this.#nothing, 0, this.#scratch);
    const bytes = this.#readString(message);
    vm.qjs_free_value(message);
    return bytes;
  }

  /** Frees the handles that it is given. The prelude catches all that can be caught, and a size too large cannot. */
  #call(guestFunction: number, first: number, second?: number): void {
    const vm = this.#vm;
    this.#view.setUint32(this.#scratch, first, true);
    this.#view.setUint32(this.#scratch + 4, second ?? 0, true);
    const returned = vm.qjs_call(guestFunction, this.#nothing, second ? 2 : 1, this.#scratch);
    if (vm.qjs_is_exception(returned)) throw new MemoryCapReached();
    vm.qjs_free_value(returned);
    vm.qjs_free_value(first);
    if (second) vm.qjs_free_value(second);
  }

  #put(bytes: Uint8Array): number {
    const address = this.#vm.wasm_malloc(bytes.length);
    if (address === 0) throw new MemoryCapReached();
    this.#bytes.set(bytes, address);
    return address;
  }

  #newString(text: Uint8Array): number {
    const address = this.#put(text);
    const handle = this.#vm.qjs_new_string(address, text.length);
    this.#vm.wasm_free(address);
    return handle;
  }

  #readString(handle: number): Bytes {
    const start = this.#vm.qjs_get_string_len(handle, this.#scratch);
    if (start === 0) throw new MemoryCapReached();
    const bytes = this.#bytes.slice(start, start + this.#view.getUint32(this.#scratch, true));
    this.#vm.qjs_free_cstring(start);
    return bytes;
  }

  /** Stands in for `memory.grow`. If real memory cannot grow, that is the host's error and no outcome of the dApp. */
  #grow(pages: number): number {
    const before = this.#end;
    const end = before + (pages >>> 0) * PAGE;
    if (pages !== 0 && end - STACK_TOP > this.#surroundings.limits.memory) throw new MemoryCapReached();
    if (end > this.#bytes.length) {
      // Each real growth is slow, so it takes a quarter more than is needed.
      this.#vm.memory.grow(Math.ceil((end * 1.25 - this.#bytes.length) / PAGE));
      this.#bytes = new Uint8Array(this.#vm.memory.buffer);
      this.#view = new DataView(this.#vm.memory.buffer);
    }
    this.#end = end;
    return before / PAGE;
  }

  #hostCall(name: number, args: number): number {
    const initial = String.fromCharCode(this.#view.getUint8(name));
    if (initial === "s") return this.#newString(utf8(this.#surroundings.seed()));
    const text = fromUtf8(this.#readString(this.#view.getUint32(args, true)));
    if (initial === "p") this.#surroundings.print(text);
    else this.#vm.fuel.value -= BigInt(text);
    return this.#vm.qjs_dup_value(this.#nothing);
  }

  #trackRejection(promise: number, reason: number, handled: number): void {
    this.#call(handled ? this.#guest.handled : this.#guest.rejected, promise, reason);
  }

  #tellTime(at: number): number {
    this.#view.setBigUint64(at, BigInt(this.#surroundings.now()) * 1_000_000n, true);
    return 0;
  }
}
