// Makes whatwg-url, with the IDNA tables of tr46, into one module that asks nothing of its host.

import { readFile } from "node:fs/promises";
import { build, type Plugin } from "esbuild";

const SHARED_BUFFER_GETTER = /Object\.getOwnPropertyDescriptor\(SharedArrayBuffer\.prototype, "\w+"\)\.get/g;

/** Each edit must apply, so that a new version of a library cannot slip past one. */
const EDITS: Record<string, [RegExp, string]> = {
  // The host's normalization follows the host's version of Unicode.
  "tr46/index.js": [/(\w+)\.normalize\("NFC"\)/g, 'require("shared").normalize($1, "NFC")'],
  // Only UTF-8 is asked of the parser, so it needs no legacy tables.
  "whatwg-url/lib/url-state-machine.js": [
    /require\("@exodus\/bytes\/encoding\.js"\);.*\n(.*)"@exodus.*"/g,
    '$1"shared"',
  ],
  // Most pages have no SharedArrayBuffer, and no URL uses one.
  "whatwg-url/lib/utils.js": [SHARED_BUFFER_GETTER, "undefined"],
  "webidl-conversions/lib/index.js": [SHARED_BUFFER_GETTER, "undefined"],
};

/** What the parser takes from the rest of the package, so that there is no second copy. */
const SHARED = `export { normalize } from "../unicode.ts";
export { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";`;

const edited: Plugin = {
  name: "edited",
  setup(bundler) {
    bundler.onResolve({ filter: /^shared$/ }, ({ path }) => ({ path, namespace: "shared" }));
    bundler.onResolve({ filter: /./, namespace: "shared" }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter: /./, namespace: "shared" }, () => ({ contents: SHARED }));
    bundler.onLoad({ filter: /\.js$/ }, async ({ path }) => {
      const edit = EDITS[path.replaceAll("\\", "/").replace(/.*node_modules\//, "")];
      if (!edit) return undefined;
      const source = await readFile(path, "utf8");
      const contents = source.replace(...edit);
      if (contents === source)
        throw new Error(`${path} no longer holds ${edit[0]}. Review the edits in url-parser.ts.`);
      return { contents };
    });
  },
};

/** Returns the source of a module that exports `URL` and `URLSearchParams`. */
export async function urlParser(): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: 'export { URL, URLSearchParams } from "whatwg-url";', resolveDir: import.meta.dirname },
    bundle: true,
    format: "esm",
    plugins: [edited],
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}
