// Whatever it is given, the component answers or faults. A trap would cost a vault its kernel.

import fc from "fast-check";
import { expect, test } from "vitest";
import { nodePlatform } from "../../../host-node/ports/system/platform.ts";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { decodeJson, encodeJson } from "../../../host-shared/base/values/json.ts";
import { instantiateComponent, unwrap } from "../../../host-shared/runtime/kernel/component.ts";
import { packTexts } from "../../../host-shared/web/observe/core.ts";
import { openSample, shelf, takeEveryKindOfStep } from "../../history/sample.ts";
import { memoryStore } from "../../support/memory-store.ts";
import { anywhere, fuzz, mutated, oddValue, plant } from "./fuzz.ts";

const vault = await openSample(memoryStore());
await vault.install(shelf, { grant: true });
await takeEveryKindOfStep(vault);
await vault.allow("https://shop.test/cart", { submit: true, agent: "scout", expires: 2 ** 50 });
await vault.disallow("https://shop.test");
await vault.revoke("notes", ["storage.write"]);
await vault.grant({ agent: "scout" }, ["evidence"]);
const entries: any[] = [];
for await (const entry of vault.log()) entries.push(entry);
await vault.close();

const { canonical, kernel: full, page } = await instantiateComponent(nodePlatform);
const log = entries.map((entry) => canonical.canonicalize(encodeJson(entry)));
const snapshots = log.map((entry) => {
  full.apply(entry);
  return full.snapshot();
});
const step = fc.noBias(fc.integer({ min: 1, max: log.length - 1 }));

/** The kernel as it stood before a step. */
function before(sequence: number) {
  full.restore(snapshots[sequence - 1]!, encodeJson(entries[sequence - 1].receipt));
  return full;
}

function unlessFault<Value>(call: () => Value): Value | undefined {
  try {
    return unwrap(call);
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
  }
}

/** A value's JSON with odd values planted in it, or with its bytes spoilt. */
const spoilt = (value: unknown) =>
  fc.oneof(
    mutated(encodeJson(value)),
    fc.tuple(anywhere, oddValue).map(([pick, odd]) => encodeJson(plant(structuredClone(value), pick, odd))),
  );

test("canonical JSON means what JSON.parse reads, or is refused", async () => {
  const sample = Buffer.from(
    '{"b":[1,-20,3.0e2,true,null,{}],"a":"é😀\\n\\ud83d\\ude00\\u0041","10":{"z":[],"\\"":0}}',
  );
  const property = fc.property(mutated(sample), (text) => {
    const bytes = unlessFault(() => canonical.canonicalize(text));
    if (!bytes) return;
    const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    expect(decodeJson(bytes)).toEqual(JSON.parse(strict.decode(text), (_, value) => (value === 0 ? 0 : value)));
    expect(canonical.canonicalize(bytes)).toEqual(bytes);
  });
  await fuzz(property, 3000);
});

test("an intent is refused, or commits an entry that another kernel accepts", async () => {
  const intents = step.chain((at) => fc.tuple(fc.constant(at), spoilt({ ...entries[at].input, internal: true })));
  const property = fc.property(intents, ([at, intent]) => {
    const admission = unlessFault(() => before(at).admit(intent));
    const { run } = admission ? decodeJson<any>(admission) : { run: undefined };
    if (run === undefined) return;
    const entry = full.commit(run, encodeJson({ sandbox: "none", now: 0 }));
    before(at).apply(entry);
  });
  await fuzz(property, 1500);
});

test("a dApp's call gets an answer or becomes an effect", async () => {
  const calls = [
    { call: "storage.write", request: { key: "a", value: { n: [1] } } },
    { call: "storage.list", request: { prefix: "k", after: "k1", limit: 2 } },
    { call: "storage.delete", request: { key: "a" } },
    { call: "service.echo", request: { text: "a" } },
  ];
  const at = entries.findLastIndex(({ receipt, outcome }) => receipt.dappId === "shelf" && "result" in outcome);
  const property = fc.property(fc.array(fc.oneof(...calls.map(spoilt)), { maxLength: 4 }), (made) => {
    const { run } = decodeJson<any>(before(at).admit(encodeJson(entries[at].input)));
    for (const call of made) expect(decodeJson(full.call(run, call).val)).toBeTypeOf("object");
    const entry = full.commit(run, encodeJson({ sandbox: "none", now: 0 }));
    before(at).apply(entry);
  });
  await fuzz(property, 500);
});

test("a spoilt entry or snapshot is accepted only where the kernel leaves the signature to its host", async () => {
  const unsigned = (entry: Uint8Array) =>
    Buffer.from(entry)
      .toString()
      .replace(/"signature":"\w+"/, "");
  const cases = step.chain((at) => fc.tuple(fc.constant(at), mutated(log[at]!), mutated(snapshots[at]!)));
  const property = fc.property(cases, ([at, entry, snapshot]) => {
    if (unlessFault(() => [before(at).apply(entry)])) expect(unsigned(entry)).toBe(unsigned(log[at]!));
    const restored = unlessFault(() => [full.restore(snapshot, encodeJson(entries[at].receipt))]);
    if (restored) expect(snapshot.equals(snapshots[at]!)).toBe(true);
  });
  await fuzz(property, 500);
});

test("any question about the state gets JSON", async () => {
  const questions = [
    ["scan", { space: "@system", prefix: "route/", after: "route/a", limit: 3 }],
    ["permits", { actor: { role: "agent", name: "scout" }, origin: "https://shop.test", path: "/cart/a", time: 1 }],
    ["layout", entries.find(({ outcome }) => outcome.widgets.length > 0).outcome.widgets],
  ] as const;
  const asked = fc.oneof(...questions.map(([name, value]) => fc.tuple(fc.constant(name), spoilt(value))));
  const property = fc.property(step, asked, (at, [name, question]) => {
    expect(decodeJson(before(at)[name](question))).toBeTypeOf("object");
  });
  await fuzz(property, 500);
});

const words = fc.oneof(
  fc.constantFrom("", "row", "Save", "user 001", "İstanbul", "価格", "a a a"),
  fc.string({ unit: "binary" }),
);
const earlier = (pick: number, index: number) => (index === 0 ? -1 : pick % index);

test("any two outlines align one to one", async () => {
  const nature = fc.constantFrom("passive", "active", "group", "item" as const);
  const units = fc.array(fc.tuple(anywhere, nature, fc.tuple(words, words, words)), { minLength: 1, maxLength: 30 });
  const outline = units.map((all) => ({
    nodes: all.map(([pick, nature], index) => ({ parent: earlier(pick, index), nature })),
    texts: packTexts(all.flatMap(([, , texts]) => texts)),
  }));
  const property = fc.property(outline, outline, (first, second) => {
    const matched = [...page.align(first, second)].filter((index) => index >= 0);
    expect(new Set(matched).size).toBe(matched.length);
    expect(Math.max(...matched)).toBeLessThan(first.nodes.length);
  });
  await fuzz(property, 300);
});

test("any blocks and goal give a choice that fits its room", async () => {
  const block = fc.record({
    cost: fc.nat(400),
    links: fc.tuple(anywhere, anywhere, fc.boolean()),
    kind: fc.constantFrom("prose", "heading", "row", "link", "field", "button", "container", "options" as const),
    zone: fc.constantFrom("main", "content", "dialog", "navigation", "footer" as const),
    traits: fc.record({ changed: fc.boolean(), continued: fc.boolean(), required: fc.boolean() }),
    text: words,
  });
  const property = fc.property(
    fc.array(block, { minLength: 1, maxLength: 30 }),
    words,
    fc.nat(3000),
    (all, goal, room) => {
      const blocks = all.map(({ links: [heading, needs, isFree], ...rest }, index) => {
        return {
          ...rest,
          heading: earlier(heading, index),
          needs: isFree ? -1 : earlier(needs, index),
          submit: -1,
          leadIn: earlier(heading, index),
        };
      });
      const terms = { goal, title: goal, room, ceiling: room, outline: true, advance: false };
      const words = packTexts(all.map(({ text }) => text));
      const { verdicts: choice } = page.select({ blocks, words, ...terms, weights: page.defaultWeights() });
      expect(blocks.reduce((sum, { cost }, index) => sum + (choice[index] === 1 ? cost : 0), 0)).toBeLessThanOrEqual(
        room,
      );
    },
  );
  await fuzz(property, 300);
});
