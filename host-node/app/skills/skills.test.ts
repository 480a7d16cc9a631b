import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkInput } from "../../../host-shared/catalog/fields.ts";
import { type Pack, packHolds } from "../../../host-shared/catalog/packs.ts";
import { runCli, wordsOf } from "../../../tests/support/cli.ts";
import { tempDir } from "../../../tests/support/temp.ts";
import { readInstallation } from "../../toolkit/client/installation.ts";
import { loadCatalog, loadTools } from "../catalog/index.ts";
import { parseArguments } from "../cli/parse.ts";
import { skillSources } from "./sources.ts";

const catalog = await loadCatalog();
const tools = await loadTools();

const names = skillSources()
  .map((source) => basename(source))
  .sort();

describe.each(skillSources().map((source) => [basename(source), source]))("%s", (name, source) => {
  const text = readFileSync(join(source, "SKILL.md"), "utf8");
  const linesOf = (language: string) =>
    [...text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].flatMap(([, block]) =>
      block!.trim().split(/\n\s*/),
    );

  test("has the front matter of a skill, and turns to MCP before the CLI", () => {
    expect(text).toMatch(
      new RegExp(`^---\nname: ${name}\ndescription: [^\n:]{20,1024}\nmetadata:\n  pack: \\w+\n---\n`),
    );
    expect(text.indexOf("```mcp")).toBeGreaterThan(0);
    expect(text.indexOf("```sh")).toBeGreaterThan(text.lastIndexOf("```mcp"));
  });

  test.each(linesOf("mcp"))("%s is a call that its pack takes", (line) => {
    const [, tool, json] = /^(\S+) (.*)$/.exec(line)!;
    const served = tools.find(({ mcp }) => mcp === tool)!;
    expect(packHolds(/pack: (\w+)/.exec(text)![1] as Pack, served.pack)).toBe(true);
    const { idempotencyKey: _, ...input } = JSON.parse(json!);
    expect(checkInput(served.input, input)).toEqual(input);
  });

  test.each(linesOf("sh"))("%s is a command that an agent may run", (line) => {
    const { command } = parseArguments(wordsOf(line).slice(1), readInstallation())!;
    expect(catalog.find(({ id }) => id === command.id)!.role).toBe("agent");
  });
});

test("the CLI copies them all, and leaves an edited one alone", async () => {
  const cwd = tempDir();
  await runCli(["skills", "mine"], { cwd });
  expect(readdirSync(join(cwd, "mine"))).toEqual(names);
  const edited = join(cwd, "mine", names[0]!, "SKILL.md");
  writeFileSync(edited, "edited");
  expect((await runCli(["skills", "mine"], { cwd })).stdout).toContain("already there");
  expect(readFileSync(edited, "utf8")).toBe("edited");
});
