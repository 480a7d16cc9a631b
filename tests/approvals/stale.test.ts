import { describe, expect, test } from "vitest";
import { openShop } from "./shop.ts";

const PAYOUT = `const sum = await read("sum"); await post({ sum }); await ctx.storage.write("booked", sum);`;

describe("an approval goes stale", () => {
  test.each(["resume", "retry"])("when a %s asks for another sum, and can never be used", async (way) => {
    const rig = await openShop(PAYOUT);
    await rig.set({ sum: 100 });
    const id = await rig.approved();
    await rig.set({ sum: 5100 });
    const error = await (way === "resume" ? rig.resume(id) : rig.run());
    expect(error).toMatchObject({ code: "approval_stale", data: { id, made: [] } });
    expect(rig.vault.approval(id)?.status).toBe("stale");

    await rig.set({ sum: 100 });
    await rig.restart();
    expect(await rig.resume(id)).toMatchObject({ code: "approval_stale", receipt: error.receipt });
    const again = await rig.run();
    expect([again.code, rig.posts(), await rig.get("booked")]).toEqual(["approval_required", [], null]);
    await rig.vault.approve(again.data.id);
    await rig.resume(again.data.id);
    expect([rig.posts(), await rig.get("booked")]).toEqual([['{"sum":100}'], 100]);
  });

  test.each([
    ["only reads", `await ctx.network.request({ url: origin + "/status" })`],
    ["returns", `await ctx.storage.write("booked", 1)`],
    ["throws", `throw new Error("Cancelled")`],
    ["swallows the error", `try { await post(2) } catch {} finally { await charge(1) }`],
  ])("when the run now %s", async (_, instead) => {
    const rig = await openShop(`if (await read("cancelled")) { ${instead}; return; } await post(1);`);
    const id = await rig.approved();
    await rig.set({ cancelled: true });
    expect((await rig.resume(id)).code).toBe("approval_stale");
    expect([rig.site.requests, rig.charges, rig.vault.approvals(), await rig.get("booked")]).toEqual([
      [],
      [],
      [],
      null,
    ]);
  });

  test("when an earlier ctx.web call would fill the form differently", async () => {
    const rig = await openShop(`await ctx.web.open({ url: origin });
      const value = await read("sum");
      if (value) await ctx.web.act({ actions: [{ do: "fill", name: "Sum", value }] });
      await ctx.web.act({ actions: [{ do: "submit", name: "Pay" }] });`);
    for (const sum of ["5100", ""]) {
      await rig.set({ sum: "100" });
      const id = await rig.approved();
      await rig.set({ sum });
      expect((await rig.resume(id)).code).toBe("approval_stale");
    }
    expect(rig.posts()).toEqual([]);
  });

  test("but not while a grant is missing", async () => {
    const rig = await openShop("await post(1)");
    const id = await rig.approved();
    await rig.vault.run("system.revoke", { dappId: "shop", capabilities: ["network.request"] });
    expect((await rig.resume(id)).code).toBe("permission_required");
    await rig.vault.run("system.grant", { dappId: "shop", capabilities: ["network.request"] });
    await rig.resume(id);
    expect(rig.posts()).toEqual(["1"]);
  });
});

test("a dApp cannot catch a wait", async () => {
  const rig = await openShop(`for (let tries = 1; tries <= 3; tries++) {
      try { return (await post(1)).status; } catch { await charge(0); } finally { await ctx.storage.write("tries", tries); }
    }`);
  const error = await rig.run();
  expect([error.code, rig.charges, await rig.get("tries")]).toEqual(["approval_required", [], null]);
  await rig.vault.approve(error.data.id);
  expect([(await rig.resume(error.data.id)).result, rig.posts(), await rig.get("tries")]).toEqual([200, ["1"], 1]);
});
