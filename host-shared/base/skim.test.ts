import { expect, test } from "vitest";
import { dappOf, vaultWithService } from "../../tests/support/stub-service.ts";
import { skim } from "./skim.ts";
import { decodeJson, encodeJson, utf8 } from "./values/json.ts";

const many = Array(500_001).fill([]);

test("only a dense entry loses its values, and brackets in text do not count", () => {
  const plain = encodeJson({ payload: { text: '\\"[{'.repeat(600_000) } });
  expect(skim(plain)).toBe(plain);
  const dense = { input: { effects: [{ request: ["]"] }], payload: { many } }, outcome: { result: 7, writes: [] } };
  expect(decodeJson(skim(encodeJson(dense)))).toEqual({ ...dense, input: { effects: [{ request: {} }], payload: {} } });
  for (const text of [JSON.stringify({ input: many }), "[".repeat(1_000_001), `[${"0,".repeat(1e6)}0]`])
    expect(() => skim(utf8(text))).toThrow("1,000,000 keys and values");
});

test("a dense step is checked and not replayed, and a dense answer is never sealed", async () => {
  const vault = await vaultWithService(async () => many);
  await vault.run("system.note", many);
  await vault.install(dappOf("ask", "await ctx.network.request({});"), { grant: true });
  await expect(vault.run("ask.run")).rejects.toMatchObject({ code: "limit_exceeded" });
  expect(await vault.verify()).toMatchObject({
    ok: true,
    levels: { integrity: { passed: vault.length }, replay: { passed: vault.length - 1, unchecked: { dense: 1 } } },
  });
});
