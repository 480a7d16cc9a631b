import { expect, test } from "vitest";
import { gate, vaultWithService } from "../../../tests/support/stub-service.ts";

const SHOP = "https://shop.test";

test("a change that is written ahead and still open is a notice, until a step records its outcome", async () => {
  const [reached, answered] = [gate(), gate()];
  const vault = await vaultWithService(async (_call, scope) => {
    await scope.dispatch({ digest: "0".repeat(64), url: new URL(SHOP), summary: "POST /orders", detail: {} });
    reached.open();
    await answered;
    return "sent";
  });
  await vault.allow(SHOP, { submit: true });
  const running = vault.run("network.request", {}, { actor: "scout" });
  await reached;

  expect(await vault.verify({ strict: true })).toMatchObject({
    ok: true,
    notices: [expect.stringContaining(`1 change that was written ahead (step ${vault.length - 1})`)],
  });
  answered.open();
  await running;
  expect(await vault.verify()).toMatchObject({ ok: true, notices: [] });
  await vault.close();
});
