import { expect, test } from "vitest";
import { nodePlatform } from "../../../host-node/ports/system/platform.ts";
import type { Entry } from "../../../host-shared/base/values/entry.ts";
import { decodeJson, fromUtf8, utf8 } from "../../../host-shared/base/values/json.ts";
import { createRederiver } from "../../../host-shared/web/rederive.ts";
import { drive } from "./drive.ts";

test("a step seals only what changed, and an observation that its snapshot does not give fails", async () => {
  const rows = Array.from({ length: 300 }, (_, at) => `<li>Line ${at}`).join("");
  const web = await drive({
    "/": `<button onclick="out.value = 'Total ' + 6 * 7">Add up</button><output id=out></output><ul>${rows}</ul>`,
  });
  await web.open("/");
  await web.act({ do: "click", name: "Add up" });
  const holding = [...web.store.blobs.values()].map(fromUtf8).filter((text) => text.includes('"Total 42"]'));
  expect(holding.map((text) => text.length < 500)).toEqual([true]);

  async function verdicts(forge: (text: string) => string) {
    const rederiver = createRederiver(nodePlatform, async (hash) => utf8(forge(fromUtf8(web.store.blobs.get(hash)!))));
    const steps = web.store.log
      .map((bytes) => decodeJson<Entry>(bytes))
      .filter(({ input }) => input.action.startsWith("web."));
    const all = [];
    for (const entry of steps) all.push(await rederiver.check(entry, entry.input.effects[0]!));
    return all.map(({ verdict, apart }) => `${verdict} ${apart}`);
  }
  expect(await verdicts((text) => text)).toEqual(["passed browser observation", "passed browser observation"]);
  const forged = await verdicts((text) => (text.includes('"trace"') ? text.replace("Total 42", "Total 24") : text));
  expect(forged).toEqual(["passed browser observation", "failed browser observation"]);
});
