// What each release stored must open, whole, in every later one. Never write these fixtures again.

import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { formatReport, importVault, verify } from "counterfoil";
import { describe, expect, onTestFinished, test } from "vitest";
import { ENGINE_RELEASES, ENGINE_VERSION } from "../../host-shared/web/engine-version.ts";
import { ask, named } from "../support/messages.ts";
import { tempDir } from "../support/temp.ts";
import { COOKIE, openAtShop, PASSWORD } from "./shop.ts";

const RELEASES = join(import.meta.dirname, "../fixtures/formats");
/** What each release's fixtures hold. Add a row when one is frozen. */
const HELD: Record<string, { steps: number; observations: number; engine: number }> = {
  "0.1.0": { steps: 23, observations: 5, engine: 8772175319777 },
};

describe.each(readdirSync(RELEASES))("what %s stored", (version) => {
  const frozen = (name) => join(RELEASES, version, name);
  const checkpoint = readFileSync(frozen("checkpoint.txt"), "utf8");
  const { steps, observations, engine } = HELD[version]!;
  const allPassed = (passed) => ({ passed, failed: 0, unchecked: {} });

  async function openCopy() {
    const path = join(tempDir(), "vault");
    cpSync(frozen("vault"), path, { recursive: true });
    const opened = await openAtShop(path);
    onTestFinished(opened.close);
    return opened;
  }

  test.each(["vault", "history.cfx"])("%s verifies, with every step replayed", async (name) => {
    const report = await verify(frozen(name), { checkpoint });
    expect(report).toMatchObject({ ok: true, pinned: { key: true, length: true } });
    // A later web engine leaves observations unchecked, and names the release that can derive them.
    const isSameEngine = engine === ENGINE_VERSION;
    const release = `counterfoil ${ENGINE_RELEASES.get(engine)}`;
    expect(report.levels).toEqual({
      integrity: allPassed(steps),
      replay: allPassed(steps),
      rederivation: isSameEngine ? allPassed(observations) : { ...allPassed(0), unchecked: { engine: observations } },
    });
    expect(report.derivableBy).toEqual(isSameEngine ? undefined : { [release]: observations });
    expect(formatReport(report).includes(release)).toBe(!isSameEngine);
  });

  test("the step proof verifies alone", async () => {
    const { ok, source, levels } = await verify(frozen("step.cfx"));
    expect([ok, source]).toEqual([true, "proof"]);
    expect(levels).toEqual({ integrity: allPassed(1), replay: allPassed(1), rederivation: allPassed(0) });
  });

  test("the export imports as the same log", async () => {
    const path = join(tempDir(), "vault");
    await importVault(frozen("history.cfx"), path);
    expect(readFileSync(join(path, "receipts.log")).equals(readFileSync(frozen("vault/receipts.log")))).toBe(true);
  });

  test("the vault has its data, keys of requests and evidence, and goes on", async () => {
    const { vault } = await openCopy();
    const add = async (options = {}) => (await vault.run("tally.add", { key: "apples", by: 2 }, options)).result;
    expect([await add({ idempotencyKey: "once" }), await add()]).toEqual([{ total: 2 }, { total: 4 }]);
    expect((await vault.run("notes.list")).result).toMatchObject({ notes: [{ text: "Buy stamps" }] });
    expect(named(await ask(vault, "search", { query: "zurich" }))).toEqual(["refund"]);
    expect(named(await ask(vault, "search", { query: "kettle" }))).toEqual(["Shop"]);
    expect((await ask(vault, "attachments")).results).toMatchObject([{ name: "invoice.txt", size: 5 }]);
    expect(JSON.stringify((await vault.run("config.get", { key: "network.userAgent" })).result)).toContain("Frozen");
    expect(await vault.verify({ checkpoint })).toMatchObject({ ok: true });
  });

  test("its waiting request is sent once approved, with its secret and its cookie", async () => {
    const { vault, orders } = await openCopy();
    const { id } = vault.approvals()[0]!;
    await vault.approve(id);
    await vault.resume(id);
    expect(orders).toEqual([{ body: `quantity=3&password=${PASSWORD}`, cookie: COOKIE }]);
  });
});
