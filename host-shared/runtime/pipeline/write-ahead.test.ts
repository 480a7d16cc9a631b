import { expect, test } from "vitest";
import { nodePlatform } from "../../../host-node/ports/system/platform.ts";
import { memoryStore } from "../../../tests/support/memory-store.ts";
import { replayAll } from "../../../tests/support/replay-all.ts";
import { dappOf, gate, vaultWithService } from "../../../tests/support/stub-service.ts";
import { decodeJson, encodeJson } from "../../base/values/json.ts";
import type { Service } from "./service.ts";

const SHOP = "https://shop.test";
const HOUR = 3_600_000;
const scout = { actor: "scout" };

/** Every request changes the world, and `sent` is the world. */
async function setUp(store = memoryStore(), afterSending = async () => {}) {
  const sent: any[] = [];
  const clock = { now: 1000 };
  const perform: Service["perform"] = async ({ request }: any, scope) => {
    const digest = await nodePlatform.sha256(encodeJson(request));
    await scope.dispatch({ digest, url: new URL(request.url), summary: `POST ${request.url}`, detail: request });
    sent.push({ ...request, after: decodeJson<any>(store.log.at(-1)!).receipt.intent, approved: scope.approved });
    await afterSending();
    return "sent";
  };
  const vault = await vaultWithService(perform, { store, clock: () => clock.now });
  const post = (url = SHOP, options = {}) => vault.run("network.request", { url }, { ...scout, ...options });
  const ask = (url = SHOP) =>
    post(url).then(
      () => expect.unreachable(),
      (error) => error.data.id as string,
    );
  return { vault, store, sent, clock, post, ask };
}

test("a change leaves only once its dispatched step is durable, and its run closes the operation", async () => {
  const { vault, sent, post } = await setUp();
  await vault.allow(SHOP, { submit: true });
  const { entry, receipt } = await post();
  expect(sent).toMatchObject([{ after: "system.dispatched" }]);
  expect(entry.outcome.writes).toEqual([{ space: "@system", key: `operation/${receipt.sequence - 1}` }]);
  expect(await replayAll(vault)).toEqual([]);
});

test("after a crash the operation ends as unknown, and a repeat sends nothing", async () => {
  const [reached, never] = [gate(), gate()];
  const crashed = await setUp(memoryStore(), () => {
    reached.open();
    return never;
  });
  await crashed.vault.allow(SHOP, { submit: true });
  const lost = crashed.post(SHOP, { idempotencyKey: "k" });
  await reached;

  const { log, blobs, secrets } = crashed.store;
  const { vault, sent, post } = await setUp(Object.assign(memoryStore(), { log: [...log], blobs, secrets }));
  expect(vault.notices).toEqual([expect.stringContaining("may have been sent")]);
  await expect(post(SHOP, { idempotencyKey: "k" })).rejects.toMatchObject({
    code: "outcome_unknown",
    receipt: { intent: "system.settle" },
  });
  expect(sent).toEqual([]);
  expect(await replayAll(vault)).toEqual([]);
  never.open();
  await lost;
});

test.each([
  [{}, `${SHOP}/a`, false],
  [{ submit: true }, "https://other.test/", false],
  [{ submit: true, path: "/cart" }, `${SHOP}/cart/add`, true],
  [{ submit: true, path: "/cart" }, `${SHOP}/cartel`, false],
  [{ submit: true, path: "/cart" }, `${SHOP}/cart/../admin`, false],
  [{ submit: true, path: "/cart" }, `${SHOP}/cart/..%2Fadmin`, false],
  [{ submit: true, agent: "scout" }, SHOP, true],
  [{ submit: true, agent: "other" }, SHOP, false],
  [{ submit: true, expires: 1001 }, SHOP, true],
  [{ submit: true, expires: 1000 }, SHOP, false],
])("the allowance %j covers %s: %s", async (allowance, url, covered) => {
  const { vault, post } = await setUp();
  await vault.allow(SHOP, allowance);
  expect(
    await post(url).then(
      () => "sent",
      (error) => error.code,
    ),
  ).toBe(covered ? "sent" : "approval_required");
});

test("an approval covers one exact request by one actor, once", async () => {
  const { vault, sent, post, ask } = await setUp();
  const id = await ask();
  expect(await ask()).toBe(id);
  await expect(vault.approve(id, scout)).rejects.toMatchObject({ code: "permission_required" });
  await vault.approve(id, { reason: "expected" });

  await expect(post(`${SHOP}/other`)).rejects.toMatchObject({ code: "approval_required" });
  await expect(post(SHOP, { actor: "other" })).rejects.toMatchObject({ code: "approval_required" });
  const step = await post();
  expect(await ask()).not.toBe(id);
  expect((await vault.resume(id, scout)).receipt).toEqual(step.receipt);
  expect(sent).toMatchObject([{ approved: { url: SHOP } }]);
  expect(await replayAll(vault)).toEqual([]);
});

test("an approved run is resumed once, after a restart and an hour", async () => {
  const first = await setUp();
  const id = await first.ask();
  await expect(first.vault.resume(id, scout)).rejects.toMatchObject({ code: "approval_required" });
  await first.vault.approve(id);
  await first.vault.close();

  const { vault, sent, clock } = await setUp(first.store);
  clock.now += HOUR;
  await expect(vault.resume(id, { actor: "other" })).rejects.toMatchObject({ code: "approval_closed" });
  const [one, two] = await Promise.all([vault.resume(id, scout), vault.resume(id, scout)]);
  expect([one.result, two.receipt, sent.length]).toEqual(["sent", one.receipt, 1]);
});

test("a rejected, withdrawn or expired request is not sent", async () => {
  const { vault, sent, clock, ask } = await setUp();
  const [rejected, withdrawn, expired] = [await ask(`${SHOP}/1`), await ask(`${SHOP}/2`), await ask(`${SHOP}/3`)];
  await vault.reject(rejected);
  await expect(vault.run("system.withdraw", { id: withdrawn }, { actor: "other" })).rejects.toMatchObject({
    code: "approval_closed",
  });
  await vault.run("system.withdraw", { id: withdrawn }, scout);
  await vault.approve(expired);
  clock.now += 25 * HOUR;
  for (const id of [rejected, withdrawn, expired])
    await expect(vault.resume(id, scout)).rejects.toMatchObject({ code: "approval_closed" });
  expect([sent, vault.approvals()]).toEqual([[], []]);
});

test("a question that a standing grant answered cannot be approved into a second send", async () => {
  const { vault, post, ask } = await setUp();
  const id = await ask();
  await vault.allow(SHOP, { submit: true });
  await post();
  await expect(vault.approve(id)).rejects.toMatchObject({ code: "approval_closed" });
});

test("a dApp's approved retry has the same time and seed, and repeats none of its earlier changes", async () => {
  const { vault, sent, clock } = await setUp();
  const body = `for (const path of ["/1", "/2"]) await ctx.network.request({ url: "${SHOP}" + path, nonce: Math.random() + " " + Date.now() })`;
  await vault.install(dappOf("buyer", body), { grant: true });
  let refusal = await vault.run("buyer.run", {}, { ...scout, idempotencyKey: "k" }).catch((error) => error);
  for (const expected of ["approval_required", undefined]) {
    clock.now += HOUR;
    await vault.approve(refusal.data.id);
    refusal = await vault.resume(refusal.data.id, scout).catch((error) => error);
    expect(refusal.code).toBe(expected);
  }
  expect(sent.map(({ url }) => url)).toEqual([`${SHOP}/1`, `${SHOP}/2`]);
  expect(await replayAll(vault)).toEqual([]);
});
