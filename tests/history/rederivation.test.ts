import { expect, onTestFinished, test } from "vitest";
import { openVault, signerFromKey, verify } from "../../host-node/entries/index.ts";
import { memoryStore } from "../support/memory-store.ts";
import { testServer } from "../support/test-server.ts";
import { repack, resign } from "./forge.ts";
import { collect, PRIVATE_KEY, sha256 } from "./sample.ts";

/** Two steps of one web session, with the server stopped afterwards. */
async function browse() {
  const server = await testServer(({ url }) =>
    url === "/" ? '<title>Shop</title><a href="/lamp">Lamp</a>' : "<title>Lamp</title><p>It costs 40 euros.</p>",
  );
  const vault = await openVault({ store: memoryStore(), signer: signerFromKey(PRIVATE_KEY) });
  onTestFinished(() => vault.close());
  await vault.allow(server.origin);
  const opened = await vault.run<{ state: string }>("web.open", { url: `${server.origin}/` });
  const acted = await vault.run("web.act", { state: opened.result.state, actions: [{ do: "follow", name: "Lamp" }] });
  await server.stop();
  return { vault, opened: opened.receipt.sequence, acted: acted.receipt.sequence };
}

test("each observation is derived again from the sealed exchanges", async () => {
  const { vault } = await browse();
  const report = await verify(await collect((stream) => vault.export(stream)));
  expect(report).toMatchObject({ ok: true, levels: { rederivation: { passed: 2, failed: 0, unchecked: {} } } });
});

test("an observation that the page does not give passes levels 1 and 2, and fails level 3", async () => {
  const { vault, acted } = await browse();
  const forged = repack(await collect((stream) => vault.export(stream)), ({ entries, blobs, contents }) => {
    const { input, outcome } = entries[acted];
    const answer = Buffer.from(`${blobs.get(outcome.result.answer)}`.replace("40 euros", "10 euros"));
    blobs.set(sha256(answer), answer);
    input.effects[0].answer = sha256(answer);
    outcome.result.answer = sha256(answer);
    resign(entries);
    contents.checkpoint = undefined;
  });
  const { levels, failure } = await verify(forged);
  expect([levels.integrity.passed, levels.replay.passed]).toEqual([vault.length, vault.length]);
  const difference = { recorded: expect.stringContaining("10 euros"), replayed: expect.stringContaining("40 euros") };
  expect(failure).toMatchObject({ level: "rederivation", step: acted, difference });
});

test("an observation does not escape level 3 by being called reused", async () => {
  const { vault, acted } = await browse();
  const forged = repack(await collect((stream) => vault.export(stream)), ({ entries, contents }) => {
    entries[acted].input.effects[0].reused = true;
    resign(entries);
    contents.checkpoint = undefined;
  });
  expect((await verify(forged)).levels.rederivation).toEqual({ passed: 1, failed: 0, unchecked: { reused: 1 } });
});

test.each([
  [8772175319777, "engine", { "counterfoil 0.1.0": 1 }],
  [987654, "unknown_engine", undefined],
])("an observation by engine %d is unchecked as %s", async (engine, reason, derivableBy) => {
  const { vault, acted } = await browse();
  const altered = repack(await collect((stream) => vault.export(stream)), ({ entries, blobs, contents }) => {
    const { input, outcome } = entries[acted];
    const answer = Buffer.from(`${blobs.get(outcome.result.answer)}`.replace(/"engine":\d+/, `"engine":${engine}`));
    blobs.set(sha256(answer), answer);
    input.effects[0].answer = outcome.result.answer = sha256(answer);
    resign(entries);
    contents.checkpoint = undefined;
  });
  const report = await verify(altered);
  expect(report.levels.rederivation).toEqual({ passed: 1, failed: 0, unchecked: { [reason]: 1 } });
  expect(report.derivableBy).toEqual(derivableBy);
  expect(report.notices.filter((notice) => notice.endsWith(`--to ${acted}.`))).toHaveLength(derivableBy ? 1 : 0);
});

test("a proof re-derives a session's first step, and leaves a later one unchecked", async () => {
  const { vault, opened, acted } = await browse();
  expect((await vault.replay(opened)).levels.rederivation).toEqual({ passed: 1, failed: 0, unchecked: {} });
  expect((await vault.replay(acted)).levels.rederivation).toEqual({ passed: 0, failed: 0, unchecked: { session: 1 } });
});

test("a pruned observation is unchecked, as is the rest of its session", async () => {
  const { vault, acted } = await browse();
  await vault.prune({ before: acted });
  const { ok, levels } = await vault.verify();
  expect([ok, levels.rederivation]).toEqual([true, { passed: 0, failed: 0, unchecked: { pruned: 1, session: 1 } }]);
});
