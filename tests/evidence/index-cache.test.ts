import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { repairVault } from "../../host-node/app/library/repair.ts";
import { verify } from "../../host-node/entries/verify.ts";
import { indexFileOf } from "../../host-node/features/mail/evidence/cache/file.ts";
import { evidenceOf } from "../../host-node/features/mail/evidence/index.ts";
import { importVault } from "../../host-node/ports/history/import.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import { addMail, ask, messageNamed, named } from "../support/messages.ts";
import { filesOfVault, placesHolding } from "../support/secret-search.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";

async function open(path: string) {
  const vault = await openVault({ path });
  onTestFinished(() => vault.close());
  return vault;
}

const found = async (vault: Vault) => named(await ask(vault, "search", { query: "tea" })).sort();

/** A closed vault with a message, a page and then a reply, and a copy of its index from before the last two. */
async function filled() {
  const path = join(tempDir(), "vault");
  const site = await testServer(() => "<title>page</title><p>Oolong tea");
  let vault = await open(path);
  const first = await addMail(vault, messageNamed("first", { text: "Darjeeling tea" }));
  await vault.close();
  const earlier = readFileSync(indexFileOf(path));
  vault = await open(path);
  await vault.allow(site.origin);
  await vault.run("web.open", { url: site.origin });
  const second = await addMail(
    vault,
    messageNamed("second", { text: "Sencha tea", references: ["first@example.org"] }),
  );
  const answer = await ask(vault, "search", { query: "tea" });
  expect(named(answer).sort()).toEqual(["first", "page", "second"]);
  await vault.close();
  return { path, file: indexFileOf(path), earlier, first, second, answer };
}

type Filled = Awaited<ReturnType<typeof filled>>;

test.each<[string, (vault: Filled) => unknown]>([
  ["deleted with its folder", ({ path }) => rmSync(join(path, "cache"), { recursive: true })],
  ["behind", ({ file, earlier }) => writeFileSync(file, earlier)],
  ["cut short", ({ file }) => truncateSync(file, statSync(file).size / 2)],
  ["not a database", ({ file }) => writeFileSync(file, "text ".repeat(9000))],
  ["overwritten inside", ({ file }) => writeFileSync(file, readFileSync(file).fill(0x55, 65_536))],
  ["another vault's", async ({ file }) => cpSync((await filled()).file, file)],
])("after a crash, an index that is %s gives the same answer", async (_, spoil) => {
  const vault = await filled();
  rmSync(`${vault.file}-stamp`);
  await spoil(vault);
  expect(await ask(await open(vault.path), "search", { query: "tea" })).toEqual(vault.answer);
});

test("a closed index is used again, unless it has been written to", async () => {
  const { path, file, answer } = await filled();
  const { mtimeMs } = statSync(file);
  const vault = await open(path);
  await (await evidenceOf(vault)).position("test");
  expect(statSync(file).mtimeMs).toBe(mtimeMs);
  await vault.close();
  writeFileSync(file, readFileSync(file, "latin1").replaceAll("Sencha", "Matcha"), "latin1");
  expect(await ask(await open(path), "search", { query: "tea" })).toEqual(answer);
});

test("closing leaves all of the index in the file that it stamps", async () => {
  const { path } = await filled();
  const files = readdirSync(join(path, "cache")).filter((name) => name.startsWith("evidence"));
  expect(files).toEqual(["evidence.sqlite", "evidence.sqlite-stamp"]);
});

test("the index is its owner's alone", async () => {
  const { path } = await filled();
  await addMail(await open(path), messageNamed("third"));
  const files = readdirSync(join(path, "cache")).filter((name) => name.startsWith("evidence"));
  expect(files.map((name) => statSync(join(path, "cache", name)).mode & 0o077)).toEqual([0, 0, 0]);
});

test("an export holds the evidence, and a proof of a batch or a query verifies alone", async () => {
  const { path, answer, second } = await filled();
  const vault = await open(path);
  const [bundle, copy] = [join(tempDir(), "all.cfx"), join(tempDir(), "copy")];
  await vault.export(bundle);
  for (const step of [second, second + 1]) {
    const proof = join(tempDir(), "proof.cfx");
    await vault.prove(step, proof);
    expect(await verify(proof)).toMatchObject({ ok: true });
  }
  await importVault(bundle, copy);
  cpSync(join(path, "private"), join(copy, "private"), { recursive: true });
  expect(await ask(await open(copy), "search", { query: "tea" })).toEqual(answer);
});

test("a vault without its key says why it answers no query", async () => {
  const [bundle, copy] = [join(tempDir(), "all.cfx"), join(tempDir(), "copy")];
  await (await open((await filled()).path)).export(bundle);
  await importVault(bundle, copy);
  await expect(ask(await open(copy), "search", { query: "tea" })).rejects.toMatchObject({
    code: "read_only",
    message: expect.stringMatching(/key is not here.*even a query, needs a signed receipt/),
  });
});

test("what a repair sets aside is not found, even with the old index put back", async () => {
  const { path, file } = await filled();
  const [log, index] = [readFileSync(join(path, "receipts.log")), readFileSync(file)];
  log[log.lastIndexOf('"intent":"evidence.add"')]! ^= 1;
  writeFileSync(join(path, "receipts.log"), log);
  await repairVault(path);
  writeFileSync(file, index);
  expect(await found(await open(path))).toEqual(["first", "page"]);
});

test("a lost batch counts against coverage, no prune of pages excuses it, and its mail can be added again", async () => {
  const { path, file, first, second } = await filled();
  const vault = await open(path);
  for await (const { input } of vault.log({ from: first, to: first })) {
    const [hash] = input.effects[0]!.blobs;
    rmSync(join(path, "blobs", hash!.slice(0, 2), `${hash}.gz`));
  }
  rmSync(file);
  expect((await ask(vault, "recall")).coverage).toEqual({ complete: false, messages: 1, unreadable: 1 });
  await vault.prune({ before: second });
  expect(await vault.verify()).toMatchObject({ ok: false });
  await addMail(vault, messageNamed("first", { text: "Darjeeling tea" }));
  expect(await found(vault)).toEqual(["first", "second"]);
});

test("a prune takes pages, and mail only when asked, from the index and from the disk", async () => {
  const { path, file, first, second } = await filled();
  const stale = readFileSync(file);
  let vault = await open(path);
  await vault.prune({ before: vault.length });
  expect(placesHolding("Oolong", filesOfVault(path))).toEqual([]);
  await vault.close();
  // As after a crash between the step and the index's removal.
  writeFileSync(file, stale);
  vault = await open(path);
  expect(await found(vault)).toEqual(["first", "second"]);

  await vault.prune({ before: second, mail: true });
  expect(await ask(vault, "recall")).toMatchObject({
    results: [{ subject: "second" }],
    coverage: { mailPrunedBefore: second },
  });
  await expect(ask(vault, "context", { citation: `m${first}.0` })).rejects.toThrow("were pruned");
  await vault.prune({ before: vault.length, mail: true });
  expect(await found(vault)).toEqual([]);
  for (const word of ["Darjeeling", "darjeeling", "Sencha"])
    expect(placesHolding(word, filesOfVault(path))).toEqual([]);
  expect(await vault.verify()).toMatchObject({ ok: true });
});

test("batches, queries and prunes can overlap", async () => {
  const vault = await open(join(tempDir(), "vault"));
  const rounds = Array.from({ length: 12 }, (_, n) => n);
  const repeat = async (task: (n: number) => Promise<unknown>) => {
    for (const n of rounds) await task(n);
  };
  await Promise.all([
    repeat(async (n) => {
      await addMail(vault, messageNamed(`n${n}`));
      expect((await ask(vault, "recall")).results).toHaveLength(n + 1);
    }),
    repeat(() => ask(vault, "search", { query: "text" })),
    repeat(() => vault.prune({ before: vault.length - 1 })),
  ]);
});

test("a source's position survives the index", async () => {
  const path = join(tempDir(), "vault");
  const vault = await open(path);
  await (await evidenceOf(vault)).add({ source: "one", messages: [], position: { uid: 7 }, complete: false });
  await vault.close();
  rmSync(indexFileOf(path));
  expect(await (await evidenceOf(await open(path))).position("one")).toEqual({ uid: 7 });
});
