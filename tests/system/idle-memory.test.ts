import { expect, test } from "vitest";
import { runScript } from "../support/script.ts";
import { tally } from "../support/tally.ts";
import { tempDir } from "../support/temp.ts";

test("an idle vault costs under 5 MB", async () => {
  const printed = await runScript(`
    import { openVault } from "counterfoil";
    const vaults = [];
    async function residentAfter(count) {
      while (vaults.length < count) {
        const vault = await openVault({ path: ${JSON.stringify(tempDir())} + "/" + vaults.length });
        await vault.install(${JSON.stringify(tally)}, { grant: true });
        await vault.run("tally.add", { key: "a", by: 1 });
        vaults.push(vault);
      }
      gc();
      return process.memoryUsage.rss();
    }
    const before = await residentAfter(1);
    console.log(((await residentAfter(31)) - before) / 30);`);
  expect(Number(printed)).toBeLessThan(5e6);
});
