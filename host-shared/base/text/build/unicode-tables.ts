// Writes Unicode's tables from pinned packages, since a host's own change with its version.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** A set from regenerate. Its `data` lists the code points at which ranges start and stop. */
type CodePoints = { characters: { data: number[] } };

const BINARY_PROPERTIES = ["ASCII", "Alphabetic", "Any", "Emoji", "Lowercase", "Uppercase", "White_Space"];

/** Each bound as its distance from the one before, which is far shorter. */
function rangesIn(file: string): number[] {
  const bounds = (require(file) as CodePoints).characters.data;
  return bounds.map((bound, at) => bound - (bounds[at - 1] ?? 0));
}

/** Returns the source of the module that unicode.ts reads. */
export function unicodeTables(): string {
  const values: Map<string, string[]> = require("regenerate-unicode-properties");
  const aliases: Map<string, Map<string, string>> = require("unicode-property-value-aliases-ecmascript");
  const tableOf = (property: string, names: string[] = values.get(property) ?? []): string => {
    const rows = names.map((name) => [
      [name, ...[...(aliases.get(property) ?? [])].flatMap(([alias, full]) => (full === name ? alias : []))],
      rangesIn(`regenerate-unicode-properties/${property}/${name}.js`),
    ]);
    return `[string[], number[]][] = ${JSON.stringify(rows)}`;
  };
  return `export const CATEGORIES: ${tableOf("General_Category")};
export const SCRIPTS: ${tableOf("Script")};
export const BINARY: ${tableOf("Binary_Property", BINARY_PROPERTIES)};
export const ASSIGNED_IN_15: number[] = [${rangesIn("unicode-15-properties/Binary_Property/Assigned.js")}];
`;
}
