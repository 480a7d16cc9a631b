import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { formatReport, openVault, verify } from "../../host-node/entries/index.ts";
import { addMail, messageNamed } from "../support/messages.ts";
import { tempDir } from "../support/temp.ts";
import { repack } from "./forge.ts";
import { collect } from "./sample.ts";

async function withMail() {
  const vault = await openVault({ path: join(tempDir(), "vault") });
  onTestFinished(() => vault.close());
  const step = await addMail(vault, messageNamed("first"));
  const excerpts = async () => [
    await collect((stream) => vault.prove(step, stream)),
    await collect((stream) => vault.export(stream, { to: step })),
  ];
  return { vault, step, excerpts };
}

test("an excerpt carries the prune of its mail, and a prune of pages cannot stand in for it", async () => {
  const { vault, step, excerpts } = await withMail();
  await vault.prune({ before: vault.length, mail: true });
  await vault.prune({ before: vault.length });
  for (const file of await excerpts()) {
    const report = await verify(file);
    expect([report.ok, report.levels.integrity.unchecked]).toEqual([true, { pruned: 1 }]);
    expect(formatReport(report)).toContain("cannot show that it is part of this history");
    for (const stand of [() => null, () => undefined, ({ prune }) => prune]) {
      const twin = repack(file, ({ contents }) => (contents.mailPrune = stand(contents)));
      expect((await verify(twin)).failure).toMatchObject({ code: "blob_missing", step });
    }
    const forged = await verify(repack(file, ({ contents }) => contents.mailPrune.input.time++));
    expect([forged.failure?.code, forged.levels.integrity.unchecked]).toEqual(["export_damaged", { prune_claimed: 1 }]);
  }
});

test.each([
  ["mail-pruned.cfx", "pruned"],
  ["range-mail-then-pages-pruned.cfx", "pruned"],
  ["mail-then-pages-pruned.cfx", "prune_claimed"],
])("%s, which 0.1.0 wrote, is unchecked as %s", async (name, reason) => {
  const file = join(import.meta.dirname, "../fixtures/excerpts-0.1.0", name);
  const { ok, levels } = await verify(file);
  expect([ok, levels.integrity.unchecked]).toEqual([true, { [reason]: 1 }]);
  expect((await verify(file, { strict: true })).ok).toBe(false);
});
