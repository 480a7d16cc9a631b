import { expect, onTestFinished, test, vi } from "vitest";
import { openVault } from "../../../host-node/app/library/open-vault.ts";
import { memoryStore } from "../../../tests/support/memory-store.ts";
import { plugin } from "../../../tests/support/plugin.ts";
import type { Permit } from "../../base/values/records.ts";
import { narrowedPermit } from "../narrow-permit.ts";

const DAY = 86_400_000;

async function rig() {
  const clock = { now: 1_800_000_000_000 };
  const run = vi.fn((request) => request);
  const services = { echo: run, other: run, pay: { mutating: true, approval: true, run } };
  const vault = await openVault({ store: memoryStore(), services, clock: () => clock.now });
  onTestFinished(() => vault.close());
  await vault.grant({ agent: "*" }, ["service.echo", "service.other", "service.pay"]);
  const outcome = (name: string, actor = "a") =>
    vault.run(`service.${name}`, {}, { actor }).then(
      () => "ok",
      ({ code }) => code,
    );
  return { vault, run, clock, outcome };
}

test("an agent calls a service that it was granted, with any JSON, until it is revoked", async () => {
  const { vault, outcome } = await rig();
  for (const value of [{ lat: 52.52, far: 1e21 }, { $json: "1" }, 0.5]) {
    const call = () => vault.run("service.echo", value, { actor: "a", idempotencyKey: JSON.stringify(value) });
    expect([(await call()).result, (await call()).result]).toEqual([value, value]);
  }
  await vault.revoke({ agent: "*" });
  expect(await outcome("echo")).toBe("permission_required");
  expect((await vault.verify()).ok).toBe(true);
});

test("a dApp reads a fraction from a service, and a permit binds it too", async () => {
  const { vault, run } = await rig();
  run.mockReturnValue(52.52);
  await vault.install(plugin("return Math.round(100 * (await ctx.call('echo')))", ["service.echo"]), { grant: true });
  expect((await vault.run("plugin.run")).result).toBe(5252);
  await vault.permit("service.echo", "deny");
  await expect(vault.run("plugin.run")).rejects.toMatchObject({ code: "permission_required" });
  expect((await vault.verify()).ok).toBe(true);
});

test("with approval, each call waits, shows its request, and goes once", async () => {
  const { vault, run, clock } = await rig();
  await vault.setApprovalLifetime(4 * DAY);
  const pay = () => vault.run("service.pay", { euros: 9.99 }, { actor: "a" });
  const { id } = (await pay().catch((error) => error)).data;
  clock.now += 3 * DAY;
  const summary = expect.stringContaining('service.pay {"euros":9.99}');
  expect(vault.approvals()).toMatchObject([{ id, request: { euros: 9.99 }, change: { summary } }]);
  await vault.approve(id);
  clock.now += 3 * DAY;
  expect([(await vault.resume(id)).result, (await vault.resume(id)).result]).toEqual([
    { euros: 9.99 },
    { euros: 9.99 },
  ]);
  await expect(pay()).rejects.toMatchObject({ code: "approval_required" });
  expect(run).toHaveBeenCalledOnce();
  expect((await vault.verify()).ok).toBe(true);
});

test("the most specific permit wins, and the stricter of two alike", async () => {
  const { vault, outcome } = await rig();
  await vault.permit("service", "ask");
  await vault.permit("service.echo", "allow");
  await vault.permit("service", "deny", { agent: "b" });
  expect([await outcome("echo"), await outcome("other")]).toEqual(["ok", "approval_required"]);
  expect(await outcome("echo", "b")).toBe("permission_required");
  await vault.permit("service.pay", "allow", { agent: "b" });
  expect([await outcome("pay", "b"), await outcome("pay")]).toEqual(["ok", "approval_required"]);
  expect((await vault.verify()).ok).toBe(true);
});

test("a permit for a while gives way to the lasting one, even if the clock is set back", async () => {
  const { vault, clock, outcome } = await rig();
  await vault.permit("service.echo", "deny");
  await vault.permit("service.echo", "allow", { expires: clock.now + DAY });
  expect(await outcome("echo")).toBe("ok");
  clock.now += 2 * DAY;
  expect(await outcome("echo")).toBe("permission_required");
  clock.now -= 2 * DAY;
  expect(await outcome("echo")).toBe("permission_required");
});

test("a denial stops an approved call for as long as it lasts", async () => {
  const { vault, clock, outcome } = await rig();
  await outcome("pay");
  await vault.approve(vault.approvals()[0]!.id);
  await vault.permit("service.pay", "deny", { expires: clock.now + 1000 });
  expect(await outcome("pay")).toBe("permission_required");
  clock.now += 2000;
  expect(await outcome("pay")).toBe("ok");
  expect((await vault.verify()).ok).toBe(true);
});

const permit = (decision: Permit["decision"], more = {}): Permit => ({ server: "s", decision, ...more });

test.each([
  [permit("deny"), [permit("allow")], permit("deny")],
  [permit("ask"), [permit("allow")], permit("ask")],
  [permit("ask"), [permit("deny")], undefined],
  [permit("ask", { tool: "t" }), [permit("deny")], permit("deny", { tool: "t" })],
  [permit("allow"), [], undefined],
  [permit("allow", { expires: 5 }), [permit("ask")], undefined],
  [permit("allow", { expires: 5 }), [permit("allow")], permit("allow", { expires: 5 })],
])("a lost permit %j over %j is taken again as %j", (lost, held, taken) => {
  expect(narrowedPermit(lost, held)).toEqual(taken);
});
