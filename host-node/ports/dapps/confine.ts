import { realpath } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import type { OnLoadResult, Plugin } from "esbuild";
import { isWithin } from "../system/is-within.ts";
import { readSourceText } from "./read-text.ts";

const IMPORTABLE = /\.([cm]?[jt]s|[jt]sx|json|txt)$/i;

/**
 * A dApp is untrusted, and whatever it imports becomes part of it. So it may import only its own files and installed
 * packages, and never the operator's, such as a vault's key.
 */
export function confineImports(root: string): Plugin {
  return {
    name: "confine-imports",
    setup: (build) => build.onLoad({ filter: /^/, namespace: "file" }, ({ path }) => load(resolve(root), path)),
  };
}

async function load(root: string, path: string): Promise<OnLoadResult | undefined> {
  const isPackage = relative(root, path).split(sep).includes("node_modules");
  // A link in the folder is the dApp's own word, and one in a node_modules above it is the operator's.
  const allowed = isWithin(path, root) ? isWithin(await realpath(path), await realpath(root)) : isPackage;
  if (!allowed) return refusal(`${path} lies outside the dApp's folder. Copy it in, or install it as a package`);
  if (!IMPORTABLE.test(path)) return refusal(`${path} is not JavaScript, TypeScript, .json or .txt`);
  if (isPackage) return undefined;
  return readSourceText(path).then(
    (contents) => ({ contents, loader: "default" }),
    ({ message }) => refusal(message),
  );
}

const refusal = (text: string): OnLoadResult => ({ errors: [{ text }] });
