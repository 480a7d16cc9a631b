// The licences of other people's code, from the bundler's own account of what it put in its output.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

/** Their code is inside the WebAssembly or a generated module, where the bundler cannot see it. */
const COMPILED_IN = [
  "assemblyscript",
  "quickjs-wasi",
  "whatwg-url",
  "webidl-conversions",
  "tr46",
  "punycode",
  "regenerate-unicode-properties",
].map((name) => `node_modules/${name}`);
/** What a package holds of others' work without saying so in its own files. */
const SUPPLEMENTS: Record<string, string> = {
  "quickjs-wasi": readFileSync(join(import.meta.dirname, "quickjs-notices.txt"), "utf8"),
  undici:
    "It holds llhttp and a fetch implementation, under the MIT terms above, with these notices:\n\n" +
    "Copyright Fedor Indutny, 2018.\nCopyright (c) 2020 Ethan Arrowood",
  unpdf: "It holds PDF.js, copyright Mozilla Foundation, under the Apache License 2.0, as Counterfoil itself is.",
  tldts:
    "It holds the Public Suffix List, which is under the Mozilla Public License 2.0 (https://mozilla.org/MPL/2.0/).\n" +
    "The list's source is at https://publicsuffix.org/list/.",
};
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
/** How a package that is itself a bundle marks what it took in. Its licence is read from the copy installed here. */
const TAKEN_IN = /(?<=^\/\/#region .*\/)node_modules\/(?:@[^/]+\/)?[^/.][^/]*/gm;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = `\n\n${"=".repeat(80)}\n`;

export function licencesOf(bundles: Metafile[]): string {
  const folders = bundles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => packagesIn(path));
  const sections = new Set([...new Set([...COMPILED_IN, ...folders])].map(sectionFor));
  const opening = "Counterfoil is under the Apache License 2.0. It includes the following, under their own licences.";
  return `${[opening, ...[...sections].sort()].join(RULE)}\n`;
}

function packagesIn(path: string): string[] {
  const folder = PACKAGE_FOLDER.exec(path)?.[0];
  // A file that a `browser` field turns off has a made-up path, and no content.
  if (!folder || path.startsWith("(disabled)")) return [];
  return [folder, ...(readFileSync(path, "utf8").match(TAKEN_IN) ?? [])];
}

function sectionFor(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8");
  const { name, license } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file to ship with it.`);
  const texts = [...files.sort().map(read), SUPPLEMENTS[name] ?? []].flat();
  return [`${name} (${license})`, ...texts.map((text) => text.replaceAll("\r\n", "\n").trimEnd())].join("\n\n");
}
