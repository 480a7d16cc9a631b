import { build } from "esbuild";
import { GUEST_FUNCTIONS, HOST_FUNCTIONS, PAGE, STACK_TOP } from "../guest-interface.ts";

/** Every intrinsic but WeakRef and performance, which would show the collector and a clock. */
const INTRINSICS = 0b1_1001_1111_1111;
const STRIP_SOURCE_AND_DEBUG = 0b11_0000;

/** QuickJS's memory above the stack once the prelude has run, and the addresses in it that the host needs. */
export type Booted = { heap: Uint8Array; pages: number; addresses: Record<string, number> };

/** Starts QuickJS and runs the prelude now, so that no process has to. */
export async function bootImage(binary: Uint8Array<ArrayBuffer>): Promise<Booted> {
  const module = await WebAssembly.compile(binary);
  // Compiled elsewhere, to keep the compiler's garbage out of a heap that every run copies.
  const bytecode = compile(new PlainQuickJs(module), await bundlePrelude());

  const vm = new PlainQuickJs(module);
  const loaded = vm.put(bytecode);
  const bootGuest = vm.value("qjs_eval_bytecode", loaded, bytecode.length);
  vm.call("wasm_free", loaded);
  const hostFunctions = HOST_FUNCTIONS.map((name) => vm.value("qjs_new_host_function", vm.text(name), name.length, 0));
  const nothing = vm.value("qjs_get_undefined");
  const guest = vm.value("qjs_call", bootGuest, nothing, hostFunctions.length, vm.words(hostFunctions));

  const addresses: Booted["addresses"] = { nothing, scratch: vm.words([0, 0]) };
  for (const name of GUEST_FUNCTIONS) addresses[name] = vm.value("qjs_get_prop_string", guest, vm.text(name));
  vm.call("qjs_set_promise_rejection_handler", 1);
  // QuickJS's own guard throws an error that a dApp can catch. The meter's ends the run.
  vm.call("qjs_set_max_stack_size", 0);
  vm.call("qjs_run_gc");
  return { heap: vm.bytes.slice(STACK_TOP), pages: vm.bytes.length / PAGE, addresses };
}

/** A script whose value is the prelude's `boot`. */
async function bundlePrelude(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: ["host-shared/runtime/sandbox/guest/index.ts"],
    bundle: true,
    minify: true,
    format: "iife",
    globalName: "prelude",
    write: false,
  });
  return `(() => { "use strict"; ${outputFiles[0]?.text}; return prelude.boot; })()`;
}

function compile(vm: PlainQuickJs, source: string): Uint8Array {
  const length = vm.words([0]);
  const script = [vm.text(source), Buffer.byteLength(source), vm.text("prelude")];
  const start = vm.call("qjs_compile", ...script, 0, STRIP_SOURCE_AND_DEBUG, length);
  return vm.bytes.slice(start, start + new DataView(vm.bytes.buffer).getUint32(length, true));
}

/** The binary as it is published, whose memory is laid out as the metered one's is. */
class PlainQuickJs {
  readonly #exports: WebAssembly.Exports;

  constructor(module: WebAssembly.Module) {
    // Imports that do nothing leave the clock and the entropy at zero, so the heap is the same in every build.
    const idle = new Proxy({}, { get: () => () => 0 });
    this.#exports = new WebAssembly.Instance(module, { env: idle, wasi_snapshot_preview1: idle }).exports;
    this.call("_initialize");
    this.call("qjs_init2", INTRINSICS);
  }

  get bytes(): Uint8Array {
    return new Uint8Array((this.#exports.memory as WebAssembly.Memory).buffer);
  }

  call(name: string, ...args: number[]): number {
    return (this.#exports[name] as (...args: number[]) => number)(...args);
  }

  value(name: string, ...args: number[]): number {
    const handle = this.call(name, ...args);
    if (this.call("qjs_is_exception", handle)) throw new Error(`The sandbox's prelude threw in ${name}.`);
    return handle;
  }

  put(bytes: Uint8Array): number {
    const address = this.call("wasm_malloc", bytes.length);
    this.bytes.set(bytes, address);
    return address;
  }

  text(value: string): number {
    return this.put(Buffer.from(`${value}\0`));
  }

  words(values: number[]): number {
    return this.put(new Uint8Array(Uint32Array.from(values).buffer));
  }
}
