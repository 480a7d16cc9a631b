import { describe, expect, test } from "vitest";
import { openShop } from "./shop.ts";

const ORDER = `await charge((await read("price")) ?? (await ctx.call("price", {}))); await post("order");`;
const sums = ({ charges }: { charges: { sum: number }[] }) => charges.map(({ sum }) => sum);

describe.each([{}, { idempotencyKey: "k" }])("a charge before a wait is made once, with %j,", (options) => {
  test("when a lookup before it is now cached, and later calls get ids of their own", async () => {
    const rig = await openShop(`${ORDER} await charge(1); await charge(2);`);
    const id = await rig.approved(options);
    await rig.set({ price: 7 });
    const { receipt } = await rig.run(options);
    expect([sums(rig), rig.posts()]).toEqual([[7, 1, 2], ["order"]]);
    expect(new Set(rig.charges.map(({ callId }) => callId)).size).toBe(3);
    expect((await rig.resume(id)).receipt).toEqual(receipt);
  });

  test.each([
    ["another sum", `await charge(8); await post("order");`],
    ["another order", `await post("order"); await charge(8);`],
  ])("when an upgrade has %s", async (_, body) => {
    const rig = await openShop(ORDER);
    const id = await rig.approved(options);
    await rig.install(body, "2.0.0");
    for (const error of [await rig.resume(id), await rig.run(options)]) {
      expect(error.code).toBe("approval_stale");
      expect(error.message).toContain(`service.charge call ${rig.charges[0]?.callId}`);
    }
    expect([sums(rig), rig.posts()]).toEqual([[7], []]);
  });

  test("when the caller retries while it is pending, after a rejection and after a restart", async () => {
    const rig = await openShop(ORDER);
    const { id } = (await rig.run(options)).data;
    expect((await rig.run(options)).data.id).toBe(id);
    await rig.vault.reject(id);
    await rig.restart();
    await rig.resume(await rig.approved(options));
    expect([sums(rig), rig.posts()]).toEqual([[7], ["order"]]);
    // That run has finished, so only its key makes the next call a repeat.
    await rig.run(options);
    expect(sums(rig)).toEqual("idempotencyKey" in options ? [7] : [7, 7]);
  });

  test("through two approvals, when a resume and a retry race", async () => {
    const rig = await openShop(`${ORDER} await charge(1); await post("ship");`);
    const first = await rig.approved(options);
    const [retried, resumed] = await Promise.all([rig.run(options), rig.resume(first)]);
    expect(resumed.data.id).toBe(retried.data.id);
    await rig.vault.approve(retried.data.id);
    await rig.resume(retried.data.id);
    expect([sums(rig), rig.posts()]).toEqual([
      [7, 1],
      ["order", "ship"],
    ]);
  });
});

test("two keys are two runs, each with its own approval, and a waiting key takes no other request", async () => {
  const rig = await openShop(ORDER);
  const ids = [await rig.approved({ idempotencyKey: "a" }), await rig.approved({ idempotencyKey: "b" })];
  await expect(rig.vault.run("shop.run", { other: 1 }, { idempotencyKey: "a" })).rejects.toMatchObject({
    code: "idempotency_conflict",
  });
  const { receipt } = await rig.resume(ids[0]!);
  expect((await rig.run({ idempotencyKey: "a" })).receipt).toEqual(receipt);
  await rig.resume(ids[1]!);
  expect([sums(rig), rig.posts()]).toEqual([
    [7, 7],
    ["order", "order"],
  ]);
});
