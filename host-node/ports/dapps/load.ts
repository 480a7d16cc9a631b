import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { BuildFailure } from "esbuild";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { decodeJson, fromUtf8, utf8 } from "../../../host-shared/base/values/json.ts";
import type { DApp, Manifest } from "../../../host-shared/base/values/manifest.ts";
import { checkManifest } from "../../../host-shared/runtime/dapps/manifest.ts";
import { Kernel } from "../../../host-shared/runtime/kernel/kernel.ts";
import { nodePlatform } from "../system/platform.ts";
import { confineImports } from "./confine.ts";
import { readSourceText } from "./read-text.ts";

/** Errs towards bundling, which does no harm to a file that only mentions these words. */
const MAY_IMPORT = /\bimport\b|\bfrom\s*["'/]/;
const LAYOUT = "A dApp is a folder with manifest.json, and index.js or index.ts.";

/**
 * Reads a dApp's folder. TypeScript and imports are bundled into one module, which names no path outside the folder's.
 * Imports reach installed packages and the files under `root`, which is the folder unless dApps share code above it.
 * @example await vault.install(await loadDApp("./tally"), { grant: true });
 */
export async function loadDApp(dir: string, { root = dir }: { root?: string } = {}): Promise<DApp> {
  const files = await readdir(dir).catch((cause) => {
    throw new CounterfoilError("invalid_dapp", `${dir} cannot be read as a folder (${cause.code}). ${LAYOUT}`, {
      cause,
    });
  });
  const find = (...names: string[]): string => {
    const [found, other] = files.filter((file) => names.includes(file.toLowerCase()));
    if (found && !other) return found;
    const problem = found ? `has both ${found} and ${other}. Keep one.` : `has no ${names.join(" or ")}. ${LAYOUT}`;
    throw new CounterfoilError("invalid_dapp", `${dir} ${problem}`);
  };

  const manifest = await readManifest(join(dir, find("manifest.json")));
  const entry = find("index.js", "index.ts");
  const text = await readSourceText(join(dir, entry));
  const isTypeScript = entry.toLowerCase() === "index.ts";
  const source = isTypeScript || MAY_IMPORT.test(text) ? await bundle(dir, root, text, isTypeScript) : text;
  return { manifest, source };
}

/** The kernel's parser refuses what `JSON.parse` lets by, such as a key given twice. */
async function readManifest(path: string): Promise<Manifest> {
  const [text, kernel] = await Promise.all([readSourceText(path), Kernel.create(nodePlatform)]);
  try {
    return checkManifest(decodeJson(kernel.canonicalText(text)));
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
    const { data } = error;
    if (data.problem !== "syntax")
      throw new CounterfoilError("invalid_manifest", `${path}: ${error.message}`, { data });
    const lines = fromUtf8(utf8(text).subarray(0, Number(data.offset))).split("\n");
    const place = `${path}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    const message = `${place}: This is not JSON. Look there for a missing or extra comma, quote or bracket, or a comment.`;
    throw new CounterfoilError("invalid_manifest", message, { data: { ...data, line: lines.length } });
  }
}

async function bundle(dir: string, root: string, contents: string, isTypeScript: boolean): Promise<string> {
  const { build } = await import("esbuild");
  const loader = isTypeScript ? "ts" : "js";
  try {
    const { outputFiles } = await build({
      stdin: { contents, loader, sourcefile: `index.${loader}`, resolveDir: resolve(dir) },
      absWorkingDir: resolve(dir),
      // Neither where a link leads nor a tsconfig.json further up may change the code hash.
      preserveSymlinks: true,
      tsconfigRaw: {},
      plugins: [confineImports(root)],
      bundle: true,
      format: "esm",
      platform: "neutral",
      mainFields: ["module", "main"],
      target: "es2023",
      sourcemap: "inline",
      sourcesContent: false,
      write: false,
      logLevel: "silent",
    });
    return outputFiles[0]?.text ?? "";
  } catch (cause) {
    const [first] = (cause as Partial<BuildFailure>).errors ?? [];
    if (!first?.location) throw cause;
    const { file, line, column } = first.location;
    const hint = first.text.startsWith("Could not resolve")
      ? " A dApp can import files and packages, but not Node's modules."
      : "";
    throw new CounterfoilError("invalid_dapp", `${join(dir, file)}:${line}:${column + 1}: ${first.text}.${hint}`, {
      cause,
    });
  }
}
