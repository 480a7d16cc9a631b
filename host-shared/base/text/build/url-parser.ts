// Makes whatwg-url, with the IDNA tables of tr46, into one module that asks nothing of its host.

import { readFile } from "node:fs/promises";
import { build, type Plugin } from "esbuild";

const SHARED_BUFFER_GETTER = /Object\.getOwnPropertyDescriptor\(SharedArrayBuffer\.prototype, "\w+"\)\.get/g;

/** Each edit must apply, so that a new version of a library cannot slip past one. */
const EDITS: [file: string, found: RegExp, replacement: string][] = [
  // The host's normalization follows the host's version of Unicode.
  ["tr46/index.js", /(\w+)\.normalize\("NFC"\)/g, 'require("shared").normalize($1, "NFC")'],
  // Punycode takes quadratic time, and overflows the stack where the host does. No name in the DNS is this long.
  ["whatwg-url/lib/url-state-machine.js", /tr46\.toASCII\(domain/g, "domain.length > 512 ? null : $&"],
  // Only UTF-8 is asked of the parser, so it needs no legacy tables.
  ["whatwg-url/lib/url-state-machine.js", /require\("@exodus\/bytes\/encoding\.js"\);/g, ""],
  ["whatwg-url/lib/url-state-machine.js", /"@exodus\/bytes\/whatwg\.js"/g, '"shared"'],
  // Most pages have no SharedArrayBuffer, and no URL uses one.
  ["whatwg-url/lib/utils.js", SHARED_BUFFER_GETTER, "undefined"],
  ["webidl-conversions/lib/index.js", SHARED_BUFFER_GETTER, "undefined"],
  // For speed: an ASCII character needs no TextEncoder, and a page's links share one base, which is only read.
  [
    "whatwg-url/lib/percent-encoding.js",
    /utf8Encode\(codePoint\)/g,
    'codePoint < "\\x80" ? [codePoint.charCodeAt(0)] : $&',
  ],
  [
    "whatwg-url/lib/URL-impl.js",
    /usm\.basicURLParse\(base\)/g,
    "(usm.last?.base === base ? usm.last : (usm.last = { base, parsed: $& })).parsed",
  ],
];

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
      let contents = await readFile(path, "utf8");
      for (const [file, found, replacement] of EDITS) {
        if (!path.replaceAll("\\", "/").endsWith(`/${file}`)) continue;
        if (!contents.match(found))
          throw new Error(`${file} no longer holds ${found}. Review the edits in url-parser.ts.`);
        contents = contents.replace(found, replacement);
      }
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
