import { expect, onTestFinished, test } from "vitest";
import { openVault, type VaultOptions } from "../../host-node/entries/index.ts";
import { memoryStore } from "../support/memory-store.ts";
import { testServer } from "../support/test-server.ts";

const filler = Array.from({ length: 80 }, (_, at) => `<p>Paragraph number ${at} of the story.</p>`).join("");

async function observed(web: VaultOptions["web"], request: { budget: number; goal?: string }) {
  const site = await testServer(() => `<main>${filler}</main><aside><p>A word in the margin.</p></aside>`);
  const vault = await openVault({ store: memoryStore(), web });
  onTestFinished(() => vault.close());
  await vault.allow(site.origin);
  const { result } = await vault.run<{ text: string }>("web.open", { url: site.origin, ...request });
  const { failure, levels } = await vault.verify();
  expect(failure).toBeUndefined();
  return { text: result.text, rederived: levels.rederivation.passed };
}

test("a vault's own tokenizer measures the budget", async () => {
  const tokenizer = { name: "characters", count: (text: string) => text.length };
  const { text, rederived } = await observed({ tokenizer }, { budget: 500 });
  expect(text.length).toBeGreaterThan(400);
  expect(text.length).toBeLessThanOrEqual(500);
  expect(rederived).toBe(0);
});

test("a vault's own weights rank the page, and the answer is still derived again", async () => {
  const request = { budget: 150, goal: "story" };
  expect((await observed(undefined, request)).text).not.toContain("in the margin");
  const { text, rederived } = await observed({ weights: { aside: 5000 } }, request);
  expect(text).toContain("in the margin");
  expect(rederived).toBe(1);
});
