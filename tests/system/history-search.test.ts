// Finding things in a history: from the CLI, as an agent, and in the console.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openVault } from "../../host-node/entries/index.ts";
import { vaultLayout } from "../../host-node/ports/folder/layout.ts";
import { openOwnHistory } from "../../host-node/ports/history/own-history.ts";
import { timeline } from "../../host-shared/features/audit.ts";
import { expectSound, sees, useBrowser } from "../console/page.ts";
import { consoleRig } from "../console/rig.ts";
import { daemonClient } from "../support/cli.ts";
import { tempDir } from "../support/temp.ts";

const visit = useBrowser();

test("recent steps and one agent's are found without reading the rest, though the clock was set back", async () => {
  const path = join(tempDir(), "vault");
  const hour = (count: number) => Date.UTC(2027, 0, 1, count);
  let now = hour(0);
  const vault = await openVault({ path, clock: () => now });
  const fill = () => Promise.all(Array.from({ length: 500 }, () => vault.run("notes.list", {}, { actor: "busy" })));
  await fill();
  now = hour(9);
  await vault.run("notes.add", { text: "ahead" }, { actor: "scout" });
  now = hour(1);
  await fill();
  now = hour(10);
  await vault.run("notes.add", { text: "newest" }, { actor: "scout" });
  await vault.close();
  // As in a vault from before there were outlines.
  rmSync(join(vaultLayout(path).cache, "outline"));
  await (await openVault({ path, clock: () => now })).close();

  const history = await openOwnHistory(path);
  for (const filter of [{ since: "2027-01-01T08:00Z" }, { agent: "scout" }]) {
    const [read, notes]: [number[], string[]] = [[], []];
    const only = ({ receipt }: any) => read.push(receipt.sequence) > 0;
    for await (const { action, text } of timeline(history, { ...filter, only }))
      if (action === "notes.add") notes.push(text);
    expect(notes).toEqual([expect.stringContaining("ahead"), expect.stringContaining("newest")]);
    expect(read.length).toBeLessThanOrEqual(3 * 64);
  }
  history.close();
});

test("an agent searches only its own steps, page by page, and the operator searches all", async () => {
  const { cli, agent, operator } = await consoleRig();
  const steps = [];
  for (const caller of [agent, operator, agent]) {
    steps.push(
      (await caller("intent.run", { action: "notes.add", payload: { text: "Crème Brûlée" } })).receipt.sequence,
    );
  }
  const found = async (...flags: string[]) =>
    (await cli.json("log", "--search", "CRÈME", ...flags)).data.map(({ step }: any) => step);
  expect(await found()).toEqual(steps.toReversed());
  expect(await found("--agent", "scout", "--order", "oldest")).toEqual([steps[0], steps[2]]);
  const reader = daemonClient(cli.vault, { agent: { name: "scout", pack: "operations" } });
  const read = (input: any): Promise<any> => reader.call({ entry: "step.list", input });
  const first = await read({ search: "brûlée", limit: 1 });
  const second = await read({ cursor: first.cursor });
  expect([...first.data.events, ...second.data.events].map(({ step }) => step)).toEqual([steps[2], steps[0]]);
});

test("the console shows an approved change as one row and one story, and searches", async () => {
  const { url, agent, operator, askToPost } = await consoleRig();
  const { id } = await askToPost();
  await operator("intent.run", { action: "notes.add", payload: { text: "Buy stamps" } });
  await operator("approval.decide", { id, decision: "approve", by: "tester" });
  await agent("operation.wait", { id });
  await agent("intent.run", { action: "notes.get", payload: { id: 9 } });
  const page = await visit(url);
  const rows = page.getByRole("option");
  await rows.filter({ hasText: /127.0.0.1.*approved by .*tester 200/ }).click();
  expect(await rows.filter({ hasText: /system.(ask|approve|dispatched)|waited/ }).count()).toBe(0);
  await sees(page, `The story of ${id}`);
  expect(await page.locator(".story .tag").allInnerTexts()).toEqual([
    "asked",
    "approved",
    "sent",
    "did",
    "got back",
    "saw",
  ]);
  await expectSound(page);

  await page.getByRole("searchbox").fill("STAMPS");
  await sees(page, "1 step matches");
  expect(await rows.allInnerTexts()).toEqual([expect.stringContaining("notes.add")]);
  await page.getByRole("searchbox").fill("");
  await page.getByText("Filters").click();
  await page.getByLabel("Failures only").check();
  await expect.poll(() => rows.allInnerTexts(), { timeout: 15_000 }).toEqual([expect.stringContaining("notes.get")]);
  await expectSound(page);
  await page.getByRole("button", { name: "Show all steps" }).click();
  await rows.filter({ hasText: "notes.add" }).waitFor();
});
