import { expect, test } from "vitest";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import type { Region, Widget } from "../../host-shared/base/values/widgets.ts";
import { Kernel } from "../../host-shared/runtime/kernel/kernel.ts";

const kernel = await Kernel.create(nodePlatform);
const card = (region: Region): Widget => ({ type: "card", region, title: "", source: "", fields: [] });

test.each(
  ["empty", "single", "vertical", "vertical", "grid", "dashboard", "dashboard"].map((kind, count) => ({ kind, count })),
)("$count widgets are laid out as $kind", ({ kind, count }) =>
  expect(kernel.layout(Array(count).fill(card("workspace"))).kind).toBe(kind),
);

test("each widget goes to its region, in order", () => {
  const { regions } = kernel.layout((["dock", "workspace", "statusbar", "workspace"] as const).map(card));
  expect(regions).toEqual({ workspace: [1, 3], sidebar: [], dock: [0], statusbar: [2] });
});

test("a schema with an unknown widget draws nothing", () => {
  expect(kernel.layout([card("dock"), { ...card("dock"), type: "script" } as any]).kind).toBe("empty");
});
