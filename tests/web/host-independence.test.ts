// All that a verifier runs to derive an answer, libraries included, is searched for calls that differ between hosts.

import { build } from "esbuild";
import { expect, test } from "vitest";
import { inFolders } from "../support/modules.ts";

const HOST_CALLS: Record<string, RegExp> = {
  url: /\bhostURL/,
  property: /\\[pP]\{/,
  flags: /(?:\/|RegExp\(.*, ")(?:[dgmsy]*i[dgmsy]*u|[dgmsy]*u[dgmsy]*i|[gimsy]*v)[dgimsy]*(?:"\)|[.,;)])/,
  normalize: /\.normalize\((?:"|form|\))/,
  case: /\.to(?:Lower|Upper)Case\b/,
  locale: /\bIntl\b|\.toLocale|\.localeCompare/,
  decoder: /\bhostTextDecoder/,
  date: /\bDate\.(?:parse|now)|new Date\((?:\)|["`])|\.get(?:Hours|Date|Day|Month|FullYear|TimezoneOffset)\(/,
  math: /\bMath\.(?:a?(?:sin|cos|tan)|cbrt|exp|hypot|log|pow|random)/,
};

/** Each use that is known to give one answer everywhere, with the reason. */
const REVIEWED = {
  "host-shared/base/text/unicode.ts": ["normalize", "case"], // only on characters whose mappings are fixed for good
  "host-shared/base/values/json.ts": ["decoder"], // UTF-8, whose errors the standard fixes
  "@exodus/bytes": ["case", "decoder"], // ASCII labels; UTF-8, UTF-16 and ASCII runs, tested in tests/system/hosts
  "host-shared/base/text/generated/url-parser.js": ["case", "decoder"], // ASCII schemes and hex digits; UTF-8
  "html-encoding-sniffer": ["flags"], // the word "charset", in Latin-1 text
  parse5: ["case"], // only compared with ASCII keywords
  "css-tree": ["case"], // the same
  colord: ["case", "math"], // the same; 10 to a small whole power, and squares
  "@rgrove/parse-xml": ["case"], // only compared with "xml"
  papaparse: ["math"], // 2 to the 53rd
  chardet: ["math"], // a ratio of logarithms, rounded down to a whole percentage, which only ranks the guesses
  "@noble/hashes": ["math"], // cube roots for SHA-2's constants, which are checked by every hash
};

async function hostCallsIn(options: object) {
  const define = { URL: "hostURL", URLSearchParams: "hostURLSearchParams", TextDecoder: "hostTextDecoder" };
  const settings = { bundle: true, format: "esm", write: false, external: ["*/generated/core.js"], define } as const;
  const { outputFiles } = await build({ ...settings, ...options });
  const found: Record<string, string[]> = {};
  for (const part of outputFiles![0]!.text.split(/^\/\/ (?=node_modules|host-|<stdin>)/m).slice(1)) {
    const path = part.slice(0, part.indexOf("\n"));
    const source = /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? path;
    const code = part.replace(/^\s*(?:\/\/|\/?\*).*/gm, "");
    const kinds = Object.keys(HOST_CALLS).filter(
      (kind) => HOST_CALLS[kind]!.test(code) || found[source]?.includes(kind),
    );
    if (kinds.length > 0) found[source] = kinds;
  }
  return found;
}

test("the engine makes no call that depends on its host. Use url.ts and unicode.ts of base/text", async () => {
  expect(await hostCallsIn({ entryPoints: ["host-shared/web/rederive.ts"] })).toEqual(REVIEWED);
});

test("the wire parses with the engine's parser, so it sends the URL that the engine records", async () => {
  const entryPoints = ["host-shared/net/wire/live-wire.ts"];
  const found = await hostCallsIn({ entryPoints, packages: "external" });
  const parsing = Object.keys(found).filter((path) => found[path]!.includes("url"));
  const folders = ["web", "net/wire", "net/http", "net/secrets", "base/text"].map((name) => `host-shared/${name}`);
  expect(inFolders(parsing, folders)).toEqual([]);
});

test.each([
  ["url", "new URL(x)"],
  ["url", "new URLSearchParams(x)"],
  ["property", "/\\p{L}/u.test(x)"],
  ["flags", "/k/iu.test(x)"],
  ["flags", 'new RegExp(x, "v").test(x)'],
  ["normalize", 'x.normalize("NFC")'],
  ["case", "x.toLowerCase()"],
  ["locale", "x.localeCompare(x)"],
  ["decoder", "new TextDecoder(x)"],
  ["date", "Date.parse(x)"],
  ["math", "Math.log(x)"],
])("a new use is found: %s, as in %s", async (kind, call) => {
  expect(await hostCallsIn({ stdin: { contents: `export default (x) => ${call};` } })).toEqual({ "<stdin>": [kind] });
});
