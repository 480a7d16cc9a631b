import { readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import binaryen from "assemblyscript/binaryen";
import { QUICKJS_FUNCTIONS, STACK_TOP } from "../guest-interface.ts";
import { type Booted, bootImage } from "./boot.ts";
import { METER_FIELDS, METER_IMPORTS, meterFunction } from "./meter.ts";

const { BulkMemory, BulkMemoryOpt, MutableGlobals, NontrappingFPToInt, SignExt } = binaryen.Features;
const FEATURES = BulkMemory | BulkMemoryOpt | MutableGlobals | NontrappingFPToInt | SignExt;

/** Writes dist/sandbox.wasm: QuickJS, metered, with its prelude already run. */
export async function buildSandbox(): Promise<void> {
  settleBinaryen();
  const published = await readFile(createRequire(import.meta.url).resolve("quickjs-wasi/quickjs.wasm"));
  const booted = await bootImage(published);

  const text = flatText(published)
    .replace(/^ \((data|export) .*\n/gm, (line) => (isKept(line) ? line : ""))
    .replace(/^ \(func .*?^ \)$/gms, meterFunction)
    .replace(/^ \(import /m, `${METER_IMPORTS} $&`)
    .replace(/^ \(memory \$0 \d+\)$/m, () => `(memory $0 ${booted.pages})`)
    .replace(/\)\s*$/, () => `${METER_FIELDS} ${heapFields(booted)})`);

  const module = binaryen.parseText(text);
  module.setFeatures(FEATURES);
  module.runPasses(["remove-unused-module-elements", "memory-packing"]);
  if (!module.validate()) throw new Error("The metered QuickJS is not a valid module.");
  await writeFile("dist/sandbox.wasm", module.emitBinary());
}

/** Its settings are global and the component's build changes them, but this binary must come out the same every time. */
function settleBinaryen(): void {
  binaryen.setOptimizeLevel(4);
  binaryen.setShrinkLevel(0);
  binaryen.setGenerateStackIR(true);
  binaryen.setOptimizeStackIR(true);
  binaryen.setClosedWorld(false);
  binaryen.setLowMemoryUnused(false);
  binaryen.setFastMath(false);
}

function flatText(binary: Uint8Array): string {
  const module = binaryen.readBinary(binary);
  module.setFeatures(FEATURES);
  return module.emitStackIR();
}

function isKept(line: string): boolean {
  return ["memory", ...QUICKJS_FUNCTIONS].some((name) => line.startsWith(` (export "${name}"`));
}

function heapFields({ heap, addresses }: Booted): string {
  const data = Buffer.from(heap).toString("hex").replace(/../g, "\\$&");
  const globals = Object.entries(addresses).map(([name, at]) => `(global (export "${name}") i32 (i32.const ${at}))`);
  return `(data (i32.const ${STACK_TOP}) "${data}") ${globals.join(" ")}`;
}
