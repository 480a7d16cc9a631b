import { describe, expect, onTestFinished, test } from "vitest";
import { openVault } from "../../host-node/entries/index.ts";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import type { Entry } from "../../host-shared/base/values/entry.ts";
import { decodeJson } from "../../host-shared/base/values/json.ts";
import type { Engine } from "../../host-shared/web/contract/engine.ts";
import { extractPage } from "../../host-shared/web/extract/index.ts";
import { createRederiver } from "../../host-shared/web/rederive.ts";
import { staticEngine } from "../../host-shared/web/static/engine.ts";
import { memoryStore } from "../support/memory-store.ts";
import { read, sketch } from "../support/read-page.ts";
import { testServer } from "../support/test-server.ts";
import { type Reply, unitNamed } from "./browse.ts";
import { engineSuite } from "./engine-suite.ts";

describe("the static engine", () => engineSuite(staticEngine));

/** Like a browser, it gives a whole new tree each time and cannot take an edit back. */
const copying: Engine = {
  name: "copying",
  async open() {
    const tab = await staticEngine.open();
    const snapshot = async () => structuredClone(await tab.snapshot());
    return { act: tab.act.bind(tab), snapshot, keptBytes: 0, close: () => tab.close() };
  },
};

test("another engine's edits keep their refs, and only a verifier that has that engine derives them again", async () => {
  const site = await testServer(() => "<form><label>Name <input></label><input aria-label=Age type=number></form>");
  const store = memoryStore();
  const vault = await openVault({ store, web: { engines: [copying] } as object });
  onTestFinished(() => vault.close());
  await vault.allow(site.origin);
  const call = async (action: string, fields: object) =>
    (await vault.run<Reply>(action, { ...fields, format: "json" })).result;

  const opened = await call("web.open", { url: site.origin });
  const actions = [
    { do: "fill", name: "Name", value: "Ada" },
    { do: "fill", name: "Age", value: "old" },
  ];
  await expect(call("web.act", { state: opened.state, actions })).rejects.toMatchObject({ code: "invalid_value" });
  const field = unitNamed(await call("web.observe", {}), "Name");
  expect(field).toMatchObject({ ref: unitNamed(opened, "Name").ref, value: "Ada" });

  expect((await vault.verify()).levels.rederivation).toMatchObject({ passed: 0, unchecked: { unknown_engine: 3 } });
  const rederiver = createRederiver(nodePlatform, async (hash) => store.blobs.get(hash)!, [copying]);
  const entries = store.log.map((bytes) => decodeJson<Entry>(bytes));
  for (const entry of entries.filter(({ input }) => input.action.startsWith("web."))) {
    expect(await rederiver.check(entry, entry.input.effects[0]!)).toEqual({ verdict: "passed" });
  }
});

test("a widget or a link that a running script works is not inert", () => {
  const page = read('<div role=button>Menu</div><div><a href="javascript:go()">Go</a></div>');
  expect(sketch(page).filter((line) => line.includes("inert"))).toHaveLength(2);
  const scripted = new Map(page.units.map(({ handle }) => [handle!, ["press"] as const]));
  const { units } = extractPage({ ...page.snapshot, runsScripts: true, scripted });
  const live = units.filter(({ role }) => role === "button" || role === "link");
  expect(live).toMatchObject([
    { name: "Menu", states: [], actions: ["press"] },
    { name: "Go", states: [], actions: ["press"] },
  ]);
});
