import { createHash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { fencedNetwork } from "../support/fenced-network.ts";
import { memoryStore } from "../support/memory-store.ts";
import { memoryVault } from "../support/memory-vault.ts";
import { addMail, ask, messageNamed, named } from "../support/messages.ts";
import { filesOfVault, placesHolding } from "../support/secret-search.ts";
import { dappOf } from "../support/stub-service.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";

test("an agent needs the grant, directly or through a dApp, and a dApp cannot add", async () => {
  const vault = await memoryVault();
  await addMail(vault, messageNamed("a"));
  await vault.install(dappOf("finder", "return ctx.evidence[payload.call](payload.request);", ["evidence"]), {
    grant: true,
  });
  const search = { call: "search", request: { query: "text" } };
  const remedy = "counterfoil grant --to-agent scout evidence";
  await expect(ask(vault, "recall", {}, "scout")).rejects.toThrow(remedy);
  await expect(vault.run("finder.run", search, { actor: "scout" })).rejects.toThrow(remedy);
  await vault.grant({ agent: "scout" }, ["evidence"]);
  expect(named((await vault.run<any>("finder.run", search, { actor: "scout" })).result)).toEqual(["a"]);
  await expect(vault.run("finder.run", { call: "add", request: {} })).rejects.toMatchObject({
    code: "permission_required",
  });
  expect(await vault.verify()).toMatchObject({ ok: true });
});

test("with the grant, opening a page of an origin that is not allowed by name needs approval", async () => {
  const fence = fencedNetwork();
  const vault = await openVault({ store: memoryStore(), network: fence.options });
  onTestFinished(() => vault.close());
  await vault.grant({ agent: "*" }, ["evidence"]);
  const opening = vault.run("web.open", { url: "http://news.test/?q=private" }, { actor: "scout" });
  await expect(opening).rejects.toMatchObject({ code: "approval_required" });
  expect([fence.lookups, fence.dialled]).toEqual([[], []]);
});

test("an agent or a dApp finds only the pages that it read", async () => {
  const vault = await memoryVault();
  const site = await testServer(
    ({ url }) =>
      `<title>${url.slice(1)}</title><p>Green <a href=/x>tea</a> costs<table><tr><th>Grade<th>Price<tr><td>A<td>4</table>`,
  );
  await vault.allow(site.origin);
  await vault.grant({ agent: "*" }, ["evidence"]);
  const body = 'await ctx.web.open(payload); return ctx.evidence.search({ query: "tea" });';
  await vault.install(dappOf("reader", body, ["web", "evidence"]), { grant: true });
  for (const actor of ["scout", "scout", "clerk", undefined])
    await vault.run("web.open", { url: `${site.origin}/${actor ?? "operator"}` }, { actor });
  // A page is in the log only once its run has ended.
  await vault.run("reader.run", { url: `${site.origin}/dapp` });
  const byDApp = await vault.run<any>("reader.run", { url: `${site.origin}/dapp` });

  const search = (actor?: string) => ask(vault, "search", { query: '"green tea"' }, actor);
  expect(named(byDApp.result)).toEqual(["dapp"]);
  expect(named(await search()).sort()).toEqual(["clerk", "dapp", "operator", "scout"]);
  const { results } = await search("scout");
  expect(results).toMatchObject([{ title: "scout", url: `${site.origin}/scout` }]);
  const { citation } = results[0];
  expect((await ask(vault, "context", { citation }, "scout")).results[0].text).toBe(
    "Green tea costs\nGrade | Price\nA | 4",
  );
  await expect(ask(vault, "context", { citation }, "clerk")).rejects.toMatchObject({ code: "not_found" });
});

test("a secret that mail or a page quotes is concealed, even one that is stored later", async () => {
  const path = join(tempDir(), "vault");
  const vault = await openVault({ path });
  onTestFinished(() => vault.close());
  const [known, later] = ["plum Harbour/71", "quince Meadow/38"];
  const site = await testServer(() => `<p>Your key is ${known} or ${later}`);
  await vault.allow(site.origin);
  await vault.run("secret.set", { name: "crm", origin: site.origin, value: known });
  await vault.run("web.open", { url: site.origin });
  await addMail(
    vault,
    messageNamed("a", {
      subject: known,
      text: `Your key is ${encodeURIComponent(known)} or ${encodeURIComponent(later)}`,
    }),
  );
  expect((await ask(vault, "search", { query: "quince" })).results).toHaveLength(2);
  expect(JSON.stringify(await ask(vault, "search", { query: known }))).not.toContain(known);
  expect(placesHolding(known, filesOfVault(path))).toEqual([]);

  await vault.run("secret.set", { name: "shop", origin: site.origin, value: later });
  expect((await ask(vault, "search", { query: "quince*" })).results).toEqual([]);
  const { results } = await ask(vault, "search", { query: "key" });
  expect(results.map(({ snippet }: any) => snippet)).toEqual(
    Array(2).fill("Your key is [secret crm] or [secret shop]"),
  );
});

test("an attachment is saved in the granted folder, once approved, with the listed hash", async () => {
  const vault = await memoryVault();
  const folder = realpathSync(tempDir());
  const bytes = Uint8Array.from({ length: 300 }, (_, n) => n);
  const hash = createHash("sha256").update(bytes).digest("hex");
  const attachments = [
    { name: "notes.txt", type: "text/plain", bytes: Buffer.from("notes") },
    { name: "../../.Façture\n$(x).pdf", type: "application/pdf", bytes },
  ];
  const step = await addMail(
    vault,
    messageNamed("a", { attachments }),
    messageNamed("b", { attachments: attachments.slice(0, 1) }),
  );
  await vault.grant({ agent: "scout" }, ["evidence"]);
  const citation = `m${step}.0/2`;
  expect((await ask(vault, "attachments", { name: "facture" }, "scout")).results).toMatchObject([
    { citation, size: 300, hash },
  ]);
  const { results, cursor } = await ask(vault, "attachments", { limit: 2 });
  const listed = [...results, ...(await ask(vault, "attachments", { cursor })).results];
  expect(listed.map((each) => each.citation)).toEqual([`m${step}.1/1`, `m${step}.0/1`, citation]);

  const refusal = (request: object) => ask(vault, "export", request, "scout").catch((error) => error);
  expect(await refusal({ citation })).toMatchObject({ code: "file_denied" });
  await vault.run("config.set", { key: "files.downloads", value: [folder] });
  expect(await refusal({ citation, file: "../out.pdf" })).toMatchObject({ code: "file_denied" });
  expect(await refusal({ citation: `m${step}.0` })).toMatchObject({ code: "invalid_input" });
  const asked = await refusal({ citation });
  expect([asked.code, readdirSync(folder)]).toEqual(["approval_required", []]);
  await vault.approve(asked.data.id);
  expect(await refusal({ citation, file: "other.pdf" })).toMatchObject({ code: "approval_required" });
  const path = join(folder, "Façture___x_.pdf");
  expect((await vault.resume(asked.data.id, { actor: "scout" })).result).toMatchObject({ path, hash, size: 300 });
  expect(readFileSync(path)).toEqual(Buffer.from(bytes));
  expect(await refusal({ citation })).toMatchObject({ code: "file_error" });

  expect(readFileSync((await ask(vault, "export", { citation: `m${step}.1` })).path, "utf8")).toBe("notes");
  expect(await vault.verify()).toMatchObject({ ok: true });
});
