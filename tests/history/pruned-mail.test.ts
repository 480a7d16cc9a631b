import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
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

test.each([false, true])(
  "a blob that mail and a later page share lasts as long as the mail (pruned: %s)",
  async (mail) => {
    const { vault, step } = await withMail();
    let hash = "";
    for await (const { receipt, input } of vault.log()) if (receipt.sequence === step) hash = input.effects[0].blobs[0];
    const batch = await vault.blob(hash);
    const server = createServer((_, response) => response.setHeader("content-type", "text/plain").end(batch));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await vault.allow(url);
    const { entry } = await vault.run("web.open", { url });
    expect(entry.input.effects[0].blobs).toContain(hash);

    if (mail) await vault.prune({ before: step + 1, mail });
    expect(await vault.blob(hash)).toEqual(batch);
    await vault.prune({ before: vault.length });
    expect(await vault.blob(hash).catch(() => undefined)).toEqual(mail ? undefined : batch);
    expect((await vault.verify()).ok).toBe(true);
  },
);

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
