import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { wordsOf } from "../../../tests/support/cli.ts";
import { readInstallation } from "../../toolkit/client/installation.ts";
import { parseArguments } from "../cli/parse.ts";
import { loadCatalog, loadTools } from "./index.ts";
import { listingOf } from "./listing.ts";
import { referencePage } from "./reference.ts";

const catalog = await loadCatalog();
const tools = await loadTools();

const root = join(import.meta.dirname, "../../..");
const listing = listingOf(catalog);

test("the reference page is up to date", async () => {
  await expect(referencePage(catalog)).toMatchFileSnapshot(join(root, "docs/reference.md"));
});

test("the build listed this catalog", () => {
  expect(readInstallation()).toMatchObject(JSON.parse(JSON.stringify(listing)));
});

test("no id, route or tool name is used twice", () => {
  const names = [
    catalog.map(({ id }) => id),
    listing.commands.map(({ route }) => route),
    listing.tools.map(({ tool }) => tool.name),
  ];
  for (const each of names) expect(each).toEqual([...new Set(each)]);
});

test("no field hides behind a flag that every command has", () => {
  const flags = listing.commands.flatMap((command) => command.flags.map(({ field }) => field));
  expect(flags.filter((flag) => /^(vault|json|agent|idempotencyKey|deadline|help|version)$/.test(flag))).toEqual([]);
});

test("each example is a use of its own command", () => {
  for (const { id, examples = [] } of listing.commands) {
    for (const example of examples) expect(parseArguments(wordsOf(example), readInstallation())?.command.id).toBe(id);
  }
});

test("every command that a message names exists", () => {
  const sources = ["host-shared", "host-node"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
      .filter((path) => /(?<!\.test)\.ts$/.test(path))
      .map((path) => readFileSync(join(root, folder, path), "utf8")),
  );
  const named = sources.flatMap((source) =>
    [...source.matchAll(/: counterfoil ([a-z][a-z -]*)/g)].map(([, words]) => `${words} `),
  );
  const routes = listing.commands.flatMap(({ route, isDefault }) =>
    isDefault ? [`${route} `, `${route.split(" ")[0]}  `] : `${route} `,
  );
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((words) => !routes.some((route) => `${words.trimEnd()}  `.startsWith(route)))).toEqual([]);
});

describe.each(listing.tools)("the tool $tool.name", ({ id, tool }) => {
  test("is one that any client takes, and that an agent may call", () => {
    expect(tool.name).toMatch(/^[a-zA-Z0-9_-]{1,64}$/);
    expect(tool.inputSchema.type).toBe("object");
    expect(JSON.stringify(tool.inputSchema)).not.toMatch(/"(anyOf|oneOf|allOf|\$ref)"/);
    expect(Object.values(tool.annotations!).map((hint) => typeof hint)).toEqual(Array(4).fill("boolean"));
    expect(tools.find((served) => served.id === id)!.role).toBe("agent");
  });
});
