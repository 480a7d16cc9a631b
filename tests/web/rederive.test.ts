import { describe, expect, test } from "vitest";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import { failure } from "../../host-shared/base/errors/failure.ts";
import type { Entry } from "../../host-shared/base/values/entry.ts";
import { decodeJson, fromUtf8, utf8 } from "../../host-shared/base/values/json.ts";
import { createRederiver } from "../../host-shared/web/rederive.ts";
import { browse, failureOf } from "./browse.ts";

/** Four steps of one session and one of another, and a way to check them with their records altered. */
async function history() {
  const web = await browse({
    "/": '<p>Price: 10</p><form method="post" action="/buy"><label>Qty <input name="q"></label><button>Buy</button></form>',
    "/buy": "<p>Bought",
  });
  await web.open("/");
  await failureOf(web.act([{ do: "submit", name: "Bye" }]));
  await web.act([{ do: "fill", name: "Qty", value: "2" }]);
  await web.act([{ do: "submit", name: "Buy" }]);
  await web.open("/buy", { session: "other" });

  type Change = { entry?: (text: string) => string; blob?: (text: string) => string | undefined; from?: number };
  return async ({ entry: alter = (text) => text, blob = (text) => text, from = 0 }: Change) => {
    const rederiver = createRederiver(nodePlatform, async (hash) => {
      const text = blob(fromUtf8(web.store.blobs.get(hash)!));
      if (text === undefined) throw failure("blob_missing", { hash });
      return utf8(text);
    });
    const entries = web.store.log.map((bytes) => decodeJson<Entry>(utf8(alter(fromUtf8(bytes)))));
    const verdicts = [];
    for (const entry of entries.filter(({ input }) => input.action.startsWith("web.")).slice(from)) {
      verdicts.push((await rederiver.check(entry, entry.input.effects[0]!)).verdict);
    }
    return verdicts.join(" ");
  };
}

const inAnswers = (from: string | RegExp, to: string) => (text: string) =>
  text.startsWith("{") ? text.replace(from, to) : text;

describe("deriving web answers again", () => {
  test("passes what was recorded, failures included", async () => {
    expect(await (await history())({})).toBe("passed passed passed passed passed");
  });

  test("fails an observation that its page does not give", async () => {
    const check = await history();
    expect(await check({ blob: inAnswers("Price: 10", "Price: 11") })).toBe(
      "failed unchecked unchecked unchecked passed",
    );
  });

  test("fails an error that its step does not give", async () => {
    const check = await history();
    expect(await check({ blob: inAnswers('"name":"Buy"', '"name":"Sell"') })).toMatch(/^passed failed/);
  });

  test("fails a request that the recorded actions do not make", async () => {
    const check = await history();
    const three = (text: string) => text.replace('"value":"2"', '"value":"3"').replaceAll('\\"2\\"', '\\"3\\"');
    expect(await check({ entry: three, blob: three })).toBe("passed passed passed failed passed");
  });

  test("leaves unchecked what it cannot check", async () => {
    const check = await history();
    const firstSession = "unchecked unchecked unchecked unchecked passed";
    expect(await check({ blob: (text) => (text.startsWith("<p>Price") ? undefined : text) })).toBe(firstSession);
    expect(await check({ from: 1 })).toBe("unchecked unchecked unchecked passed");
    expect(await check({ blob: inAnswers(/"engine":[^,]+/, '"engine":0') })).not.toMatch(/passed|failed/);
  });
});
