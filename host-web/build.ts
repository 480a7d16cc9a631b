import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { gzipAsync } from "@gfx/zopfli";
import { type BuildOptions, build, type Metafile } from "esbuild";

const WASM_FILES = { core: "dist/core.core.wasm", sandbox: "dist/sandbox.wasm" };
const FOR_BROWSERS: BuildOptions = {
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  alias: { tldts: "./host-web/ports/transport/registrable-domain.ts" },
  logLevel: "warning",
};

/** Everything that runs in a browser. It needs the component, the sandbox and the dApps to be built. */
export async function buildWeb(): Promise<Metafile[]> {
  await inlineWasm();
  return [
    ...(await (await import("./app/verifier/build.ts")).buildVerifier()),
    await (await import("./app/console/build.ts")).buildConsole(),
    await bundleLibrary(),
  ];
}

/** One script or stylesheet, with all that it imports, lazily or not. */
export async function bundleForBrowser(
  entry: string,
  options: BuildOptions = {},
): Promise<{ text: string; metafile: Metafile }> {
  const { outputFiles, metafile } = await build({
    ...FOR_BROWSERS,
    entryPoints: [entry],
    ...options,
    write: false,
    metafile: true,
  });
  return { text: outputFiles.map(({ text }) => text).join(""), metafile };
}

/** Plain modules that import only each other, so a bundler needs no configuration and a script tag needs no bundler. */
async function bundleLibrary(): Promise<Metafile> {
  await rm("dist/web", { recursive: true, force: true });
  const { metafile } = await build({
    ...FOR_BROWSERS,
    entryPoints: ["host-web/entries/*.ts"],
    outdir: "dist/web",
    chunkNames: "chunks/[name]-[hash]",
    splitting: true,
    metafile: true,
  });
  return metafile;
}

async function inlineWasm(): Promise<void> {
  await mkdir("host-web/ports/generated", { recursive: true });
  for (const [name, path] of Object.entries(WASM_FILES)) {
    // Zopfli's gzip is a twentieth smaller than zlib's, and does not vary with the Node that builds it.
    const text = Buffer.from(await gzipAsync(await readFile(path), { numiterations: 3 })).toString("base64");
    await writeFile(`host-web/ports/generated/${name}.ts`, `export default "${text}" as string;\n`);
  }
}
