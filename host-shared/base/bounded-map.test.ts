import { expect, test } from "vitest";
import { BoundedMap } from "./bounded-map.ts";

test("forgets what was set longest ago, however lately it was read", () => {
  const map = new BoundedMap<number>(2).set("a", 1).set("b", 2).set("a", 3);
  map.get("b");
  expect([...map.set("c", 4).keys()]).toEqual(["a", "c"]);
});

test("counts entries by their size, and keeps the newest whatever its size", () => {
  const map = new BoundedMap<string>(4, [], { sizeOf: (text) => text.length });
  map.set("a", "xx").set("b", "xx").delete("a");
  expect([...map.set("c", "xx").keys()]).toEqual(["b", "c"]);
  expect([...map.set("d", "xxxxx").keys()]).toEqual(["d"]);
  map.clear();
  expect(map.set("e", "xx").set("f", "xx").size).toBe(2);
});
