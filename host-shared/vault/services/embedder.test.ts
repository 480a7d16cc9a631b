import { cpSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { openVault } from "../../../host-node/app/library/open-vault.ts";
import { memoryStore } from "../../../tests/support/memory-store.ts";
import { plugin } from "../../../tests/support/plugin.ts";
import { tempDir } from "../../../tests/support/temp.ts";
import { failure } from "../../base/errors/failure.ts";
import { type HostServices, ServiceError } from "./host-service.ts";

const CALLS = "return ctx.call('work', payload)";
const CATCHES = "return ctx.call('work').catch(({ code, message, data, stack }) => ({ code, message, data, stack }))";

async function vaultWith(services: HostServices, body = CALLS, path?: string) {
  const vault = await openVault({ path, store: path ? undefined : memoryStore(), services });
  onTestFinished(() => vault.close());
  await vault.install(plugin(body, ["service.work"]), { grant: true });
  return vault;
}

const throwing = (error: unknown) => () => {
  throw error;
};

test("a dApp calls the embedder's function, and a replay does not", async () => {
  const work = vi.fn(({ n }, _caller) => 2 * n);
  const vault = await vaultWith({ work });
  const { result, receipt } = await vault.run("plugin.run", { n: 4 }, { actor: "acme" });
  expect([result, receipt.capabilitiesUsed]).toEqual([8, ["service.work"]]);
  expect(work.mock.calls[0]![1]).toMatchObject({ actor: { role: "agent", name: "acme" }, dappId: "plugin" });
  expect((await vault.verify()).ok).toBe(true);
  expect(work).toHaveBeenCalledOnce();
});

test("a function that never settles is left behind at the deadline", async () => {
  const vault = await vaultWith({ work: () => new Promise(() => {}) });
  await expect(vault.run("plugin.run", {}, { deadlineMs: 100 })).rejects.toMatchObject({ code: "timeout" });
});

test("no call is made undeclared, ungranted or by an agent directly", async () => {
  const work = vi.fn();
  const vault = await vaultWith({ work, other: work }, "return ctx.call(payload.name)");
  await expect(vault.run("plugin.run", { name: "other" })).rejects.toMatchObject({ code: "capability_undeclared" });
  await expect(vault.run("service.work", {}, { actor: "a" })).rejects.toMatchObject({ code: "permission_required" });
  await vault.revoke("plugin");
  await expect(vault.run("plugin.run", { name: "work" })).rejects.toMatchObject({ code: "permission_required" });
  expect(work).not.toHaveBeenCalled();
});

test.each(["plugin.run", "service.work"])("%s names a service that is missing", async (action) => {
  const missing = { code: "service_missing", message: expect.stringMatching(/"work".*openVault/) };
  await expect((await vaultWith({})).run(action)).rejects.toMatchObject(missing);
});

test.each([
  Object.assign(new Error("hunter2 refused"), { code: "hunter2", host: "hunter2" }),
  failure("not_found", { what: "hunter2" }),
  "hunter2",
])("what a service throws (%s) reaches the embedder alone", async (thrown) => {
  const vault = await vaultWith({ work: throwing(thrown) });
  const error = await vault.run("plugin.run").catch((error) => error);
  expect([error.code, error.cause]).toEqual(["service_failed", thrown]);
  await vault.install(plugin(CATCHES, ["service.work"]));
  const caught = await vault.run("plugin.run");
  const sealed = Buffer.from(await vault.blob(caught.entry.input.effects[0]!.answer)).toString();
  expect(JSON.stringify([error, error.message, error.stack, caught, sealed])).not.toContain("hunter2");
});

test("a ServiceError is for the dApp to read", async () => {
  const vault = await vaultWith({ work: throwing(new ServiceError("declined", "No funds.", { left: 2 })) }, CATCHES);
  const expected = { code: "service.declined", data: { message: "No funds.", left: 2 } };
  expect((await vault.run("plugin.run")).result).toMatchObject(expected);
  expect((await vault.verify()).ok).toBe(true);
});

test.each([new Date(0), Number.NaN, new Map(), 1n])("an answer that holds %s is refused", async (value) => {
  const vault = await vaultWith({ work: () => ({ value }) });
  const refusal = { code: "invalid_json", data: { path: "result.value" } };
  await expect(vault.run("plugin.run")).rejects.toMatchObject(refusal);
});

test.each([
  ["an answer", () => "x".repeat(33 << 20)],
  ["a ServiceError", throwing(new ServiceError("large", "x".repeat(33 << 20)))],
])("%s that no verifier would read is refused, and the history still verifies", async (_, work) => {
  const vault = await vaultWith({ work });
  const refusal = { code: "limit_exceeded", data: { what: "A service's answer", limit: 4 << 20 } };
  await expect(vault.run("plugin.run")).rejects.toMatchObject(refusal);
  expect((await vault.verify()).ok).toBe(true);
});

test.each<any>([{ "a b": vi.fn() }, { a: null }, { a: { mutating: true } }, { a: { mutates: true, run: vi.fn() } }])(
  "the services %j are refused",
  async (services) => {
    await expect(openVault({ store: memoryStore(), services })).rejects.toMatchObject({ code: "invalid_input" });
  },
);

test("a run's mutating calls store its payload once between them", async () => {
  const body = "for (const n of [1, 2, 3]) await ctx.call('work', n)";
  const vault = await vaultWith({ work: { mutating: true, run() {} } }, body);
  const from = vault.length;
  const { receipt } = await vault.run("plugin.run", "a long payload");
  const details = [];
  for await (const { input } of vault.log({ from, to: receipt.sequence - 1 }))
    details.push(JSON.parse(Buffer.from(await vault.blob((input.payload as any).detail)).toString()));
  expect(details.map(({ change, intent }) => [change.request, intent?.payload])).toEqual([
    [1, "a long payload"],
    [2, undefined],
    [3, undefined],
  ]);
  expect((await vault.verify()).ok).toBe(true);
});

test("a mutating call is durable before it starts, and a crash during it never repeats it", async () => {
  const [path, crashed] = [tempDir(), tempDir()];
  const run = vi.fn((_request, _caller) => cpSync(path, crashed, { recursive: true }));
  const services = { work: { mutating: true, run } };
  const vault = await vaultWith(services, CALLS, path);
  const once = ["plugin.run", { cents: 5 }, { idempotencyKey: "order-1" }] as const;
  const { receipt, entry } = await vault.run(...once);
  expect(entry.input.effects[0]!.operations).toEqual([receipt.sequence - 1]);
  expect((await vault.run(...once)).receipt).toEqual(receipt);

  const reopened = await openVault({ path: crashed, services });
  onTestFinished(() => reopened.close());
  expect(reopened.notices).toEqual([
    expect.stringContaining("copied"),
    expect.stringContaining(run.mock.calls[0]![1].callId),
  ]);
  await expect(reopened.run(...once)).rejects.toMatchObject({ code: "outcome_unknown" });
  expect(run).toHaveBeenCalledOnce();
  expect([(await vault.verify()).ok, (await reopened.verify()).ok]).toEqual([true, true]);
});
