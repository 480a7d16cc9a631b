import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { type BuildOptions, build } from "esbuild";

const WASM_FILES = { core: "dist/core.core.wasm", sandbox: "dist/sandbox.wasm" };
const FOR_BROWSERS: BuildOptions = { bundle: true, minify: true, format: "esm", target: "es2023", logLevel: "warning" };

/** Everything that runs in a browser. It needs the component, the sandbox and the dApps to be built. */
export async function buildWeb(): Promise<void> {
  await inlineWasm();
  await (await import("./verifier/build.ts")).buildVerifier();
  await (await import("./console/build.ts")).buildConsole();
  await bundleLibrary();
}

/** One script or stylesheet, with all that it imports, lazily or not. */
export async function bundleForBrowser(entry: string, options: BuildOptions = {}): Promise<string> {
  const { outputFiles } = await build({ ...FOR_BROWSERS, entryPoints: [entry], ...options, write: false });
  return outputFiles.map(({ text }) => text).join("");
}

/** Plain modules that import only each other, so a bundler needs no configuration and a script tag needs no bundler. */
async function bundleLibrary(): Promise<void> {
  await rm("dist/web", { recursive: true, force: true });
  await build({
    ...FOR_BROWSERS,
    entryPoints: ["host-web/entries/*.ts"],
    outdir: "dist/web",
    chunkNames: "chunks/[name]-[hash]",
    splitting: true,
  });
}

async function inlineWasm(): Promise<void> {
  await mkdir("host-web/generated", { recursive: true });
  for (const [name, path] of Object.entries(WASM_FILES)) {
    const text = gzipSync(await readFile(path), { level: 9 }).toString("base64");
    await writeFile(`host-web/generated/${name}.ts`, `export default "${text}" as string;\n`);
  }
}
