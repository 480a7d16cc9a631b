import { expect, test } from "vitest";
import type { IntentDeclaration } from "../../host-shared/base/values/manifest.ts";
import { memoryVault } from "../../tests/support/memory-vault.ts";
import { dappOf } from "../../tests/support/stub-service.ts";

async function stepFor(result: unknown, intent: IntentDeclaration = {}) {
  const vault = await memoryVault();
  const dapp = dappOf("echo", "return payload", []);
  dapp.manifest.intents["echo.run"] = intent;
  await vault.install(dapp);
  return vault.run("echo.run", result);
}

test.each<[unknown, string, string[]]>([
  [null, "single", ["panel statusbar  "]],
  ["text", "single", ["card workspace  "]],
  [{ age: 1, name: "a" }, "single", ["card workspace  name,age"]],
  [["a"], "single", ["list workspace  "]],
  [[{ id: 1, name: "a" }], "single", ["table workspace  id,name"]],
  [[{ act: "a", createdAt: 1 }], "single", ["timeline workspace  createdAt,act"]],
  [[{ count: 1, day: "Mon" }], "vertical", ["chart workspace  day,count", "table workspace  count,day"]],
  [{ "a/b": [], total: 1 }, "vertical", ["card sidebar  total", "list workspace /a~1b "]],
  [
    { a: { x: 1 }, b: { c: { x: 1 } }, d: [1], e: [1] },
    "grid",
    ["card workspace /a x", "card workspace /b/c x", "list workspace /d ", "list workspace /e "],
  ],
])("%j is drawn as %s: %j", async (result, kind, expected) => {
  const { widgets, layout } = await stepFor(result);
  expect(widgets.map(({ type, region, source, fields }) => `${type} ${region} ${source} ${fields}`)).toEqual(expected);
  expect(layout.kind).toBe(kind);
});

test("a wide result gives a dashboard of bounded size", async () => {
  const { widgets, layout } = await stepFor(Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`k${n}`, [n]])));
  expect([widgets.length, layout.kind]).toEqual([8, "dashboard"]);
});

test("an input schema gives a form", async () => {
  const properties = { any: true, count: { type: "integer" }, size: { enum: ["S", "L"] } };
  const { widgets } = await stepFor({ size: "S" }, { input: { properties, required: ["size"] } });
  expect(widgets[1]).toMatchObject({ type: "form", region: "dock", action: "echo.run" });
  expect(widgets[1]!.inputs).toEqual([
    { name: "size", type: "string", required: true, options: ["S", "L"] },
    { name: "any", type: "json", required: false },
    { name: "count", type: "integer", required: false },
  ]);
});

test("hints are completed, and dropped where the result lacks their source", async () => {
  const hints: IntentDeclaration["widgets"] = [
    { type: "chart", source: "/openOrders" },
    { type: "card", source: "/constructor" },
  ];
  expect((await stepFor({ openOrders: [{ id: 1, day: "Mon", sum: 2 }] }, { widgets: hints })).widgets).toEqual([
    { type: "chart", region: "workspace", title: "Open orders", source: "/openOrders", fields: ["day", "sum"] },
  ]);
  expect((await stepFor({ a: 1 }, { widgets: [] })).layout.kind).toBe("empty");
});
