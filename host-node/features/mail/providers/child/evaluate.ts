import { isBuiltin } from "node:module";
import { type Module, SourceTextModule, SyntheticModule } from "node:vm";

/** Runs a module from its text, and resolves to its default export. It can import Node's own modules alone. */
export async function evaluate(source: string): Promise<unknown> {
  const module = new SourceTextModule(source, {
    identifier: "index.js",
    // Bundlers make their `require` from this.
    initializeImportMeta: (meta) => Object.assign(meta, { url: "file:///index.js" }),
    importModuleDynamically: builtIn,
  });
  await module.link(builtIn);
  await module.evaluate();
  return Object(module.namespace).default;
}

async function builtIn(specifier: string): Promise<Module> {
  if (!isBuiltin(specifier)) {
    throw new Error(`index.js imports ${specifier}, which its hash does not cover. Bundle that into index.js`);
  }
  const members = await import(specifier);
  const module = new SyntheticModule(Object.keys(members), () => {
    for (const [name, member] of Object.entries(members)) module.setExport(name, member);
  });
  await module.link(builtIn);
  await module.evaluate();
  return module;
}
