import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { componentEmbed, componentNew, transpile } from "@bytecodealliance/jco";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";

const PACKAGE = "counterfoil:core";
const VERSION = "2.2.0";
const GENERATED = "wit/generated";

/**
 * Compiles core-as/ to a component, and writes it with jco's bindings for it. jco is pinned at 1.12, whose bindings
 * cost a call about 1 µs where those of 1.42 cost 7.
 */
export async function buildComponent(): Promise<void> {
  const binary = nameExports(await compile());
  const component = await componentNew(
    await componentEmbed({ binary, witPath: resolve("wit"), stringEncoding: "utf8" }),
    [],
  );
  await writeFile("dist/component.wasm", component);

  const { files } = await transpile(component, {
    name: "core",
    instantiation: "sync",
    nodejsCompat: false,
  });
  await rm(GENERATED, { recursive: true, force: true });
  for (const [name, bytes] of Object.entries(files)) {
    const path = name.endsWith(".wasm") ? join("dist", name) : join(GENERATED, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, bytes);
  }
}

async function compile(): Promise<Uint8Array> {
  let binary: Uint8Array | undefined;
  const { error } = await asc.main(["--config", "asconfig.json", "--outFile", "core.wasm"], {
    stderr: process.stderr,
    writeFile: (_name, contents) => {
      if (typeof contents !== "string") binary = contents;
    },
  });
  if (!binary) throw error;
  return binary;
}

/**
 * WIT export names are not identifiers, so `kernel$lacksWitness` in AssemblyScript becomes
 * `counterfoil:core/kernel@2.2.0#lacks-witness`. Each that returns a pointer gets `cabi_post` as its post-return.
 */
function nameExports(binary: Uint8Array): Uint8Array {
  const module = binaryen.readBinary(binary);
  module.setFeatures(binaryen.Features.All);
  const exported = Array.from({ length: module.getNumExports() }, (_, index) =>
    binaryen.getExportInfo(module.getExportByIndex(index)),
  );
  const postReturn = binaryen.getExportInfo(module.getExport("cabi_post")).value;
  module.removeExport("cabi_post");

  for (const { name, value } of exported) {
    const [face, func] = name.split("$");
    if (!func) continue;
    const witName = `${PACKAGE}/${face}@${VERSION}#${func.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    module.removeExport(name);
    module.addFunctionExport(value, witName);
    if (binaryen.getFunctionInfo(module.getFunction(value)).results === binaryen.i32) {
      module.addFunctionExport(postReturn, `cabi_post_${witName}`);
    }
  }
  return module.emitBinary();
}
