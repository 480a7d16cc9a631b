import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { ShoppingAgent } from "../../../host-node/app/demo/agent.ts";
import { Shop } from "../../../host-node/app/demo/shop.ts";
import { openVault } from "../../../host-node/entries/index.ts";
import { memoryStore } from "../../../tests/support/memory-store.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import type { History } from "../../base/ports.ts";
import { type Bytes, decodeJson, encodeJson } from "../../base/values/json.ts";
import { describeStep, timeline } from "../../features/audit.ts";
import { labelled, sayAction } from "./effect-events.ts";
import { encodeTimeline, formatStep, gatherStories, type TimelineFilter } from "./index.ts";

const HOSTILE = 'x;=cmd|"/c"\u001b[2J\u009b\u202e\r\n  9  12:00:00  operator  approved';
const UNSAFE = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/u;
const DAY = 86_400_000;

const store = memoryStore();
const shop = new Shop();
let origin: string;
let orderStep: number;

function historyOf(log: Bytes[] = store.log, blobs = store.blobs): History {
  return {
    async *entries(from = 0) {
      yield log.slice(from);
    },
    blob: async (hash) => blobs.get(hash),
  };
}

async function all<Item>(items: AsyncIterable<Item>) {
  const list: Item[] = [];
  for await (const item of items) list.push(item);
  return list;
}

const told = async (filter: TimelineFilter, history = historyOf()) =>
  (await all(timeline(history, filter))).map(
    ({ actor, kind, text }) => `${actor} ${kind} ${text.replaceAll(origin, "")}`,
  );
const encoded = async (format: "text" | "json" | "csv", history = historyOf(), filter = {}) =>
  (await all(encodeTimeline(timeline(history, filter), format))).join("");

beforeAll(async () => {
  const vault = await openVault({ store });
  origin = await shop.start();
  const errand = new ShoppingAgent(vault, shop, origin);
  await errand.logIn();
  await errand.find();
  await errand.order();
  orderStep = errand.orderStep;
  await vault.run("web.open", { url: `${origin}/items/1`, format: "json" }, { actor: "=1+1" });
  await vault.run("notes.add", { text: HOSTILE }, { actor: "007" });
  await vault.run("system.grant", { dappId: "notes" }, { actor: "operator" }).catch(() => {});
  await Promise.all([vault.close(), shop.stop()]);
});

test("an agent's timeline tells what it saw, asked, had approved, sent and got back", async () => {
  const [ask, changes] = [orderStep - 4, '("Quantity": "1" -> "2", "Gift wrap": "off" -> "on")'];
  const actions = 'fill "Quantity" with "2", check "Gift wrap", submit "Place order"';
  expect(await told({ actor: "shopper", from: ask - 1 })).toEqual([
    'shopper did follow "Nordic copper kettle"',
    "shopper got back 200 from GET /items/405",
    'shopper saw "Nordic copper kettle"',
    `shopper asked for approval a${ask}: POST /items/405 ${changes}`,
    `shopper tried ${actions}`,
    `shopper waited for approval a${ask}: web.act`,
    `operator approved a${ask} for shopper: POST /items/405, because "It is within the budget"`,
    `shopper sent POST /items/405 ${changes}, under approval a${ask} by operator in step ${ask + 2}`,
    `shopper did ${actions}`,
    "shopper got back 200 from POST /items/405",
    'shopper saw what changed on the page, which said "Order 1001 is placed, for $50.00."',
  ]);
  expect(await told({ actor: "=1+1" })).toContain('=1+1 saw "Sign in"');
});

const stepsOf = async (filter: TimelineFilter) => [
  ...new Set((await all(timeline(historyOf(), filter))).map(({ step }) => step)),
];

test("a search finds what was seen, sent or got back, newest first, and none of the log's own words", async () => {
  expect(await stepsOf({ search: "ORDER 1001  is placed" })).toEqual([orderStep]);
  expect(await stepsOf({ search: "within the budget" })).toEqual([orderStep - 2]);
  expect(await stepsOf({ search: 'cmd|"/c"' })).toEqual([store.log.length - 2]);
  const wrapped = await stepsOf({ search: "gift wrap", from: orderStep - 4, to: orderStep });
  expect(wrapped).toEqual(expect.arrayContaining([orderStep, orderStep - 4]));
  expect(wrapped).toEqual(wrapped.toSorted((a, b) => b - a));
  for (const search of ["receiptHash", shop.account.password, ".*"]) expect(await stepsOf({ search })).toEqual([]);
  expect(() => timeline(historyOf(), { search: " " })).toThrow("search must not be empty");
});

test("steps are found by site, tool and failure, and a wait is no failure", async () => {
  expect(await stepsOf({ site: `${origin}/items/405`, from: orderStep - 2 })).toEqual([
    orderStep - 2,
    orderStep - 1,
    orderStep,
  ]);
  expect(await stepsOf({ site: "elsewhere.example" })).toEqual([]);
  expect(await stepsOf({ tool: "notes" })).toEqual([store.log.length - 2]);
  expect(await stepsOf({ tool: "web_act", from: orderStep - 4 })).toEqual([orderStep - 3, orderStep]);
  expect(await stepsOf({ failuresOnly: true, from: orderStep - 4 })).toEqual([store.log.length - 1]);
});

test("an approval's steps are one story, whose approver is named wherever the reading starts", async () => {
  const approval = `a${orderStep - 4}`;
  const story = await all(timeline(historyOf(), { approval }));
  expect(story.map(({ kind }) => kind).join()).toBe("asked,tried,waited,approved,sent,did,got back,saw");
  expect(story.at(-1)?.said).toBe('"Order 1001 is placed, for $50.00."');
  const csv = await encoded("csv", historyOf(), { from: orderStep, to: orderStep });
  expect(csv).toContain(`,true,"${origin}/items/405",200,"${approval}","operator"\r\n`);

  const other = (step: number) => ({ ...story[0]!, step, kind: "ran", approval: undefined });
  const mixed = [...story.slice(0, 3), other(orderStep - 3), ...story.slice(3), other(orderStep + 1)];
  const gathered = await all(
    gatherStories(
      (async function* () {
        yield* mixed;
      })(),
    ),
  );
  expect(gathered).toEqual([...story, mixed[3], mixed.at(-1)]);
});

test("a ref is told by its label where one was sealed", () => {
  const actions = ["e4", "e9"].map((ref) => ({ do: "click", ref }));
  const answer = { trace: { actions: [{ at: 1, do: "click", target: { role: "button", name: "Save" } }] } };
  expect(labelled(actions, answer).map((action) => sayAction(action))).toEqual(["click e4", 'click "Save"']);
});

test("an agent that calls itself operator is not found as the operator", async () => {
  const posing = [expect.stringMatching(/^agent operator refused system.grant/)];
  expect(await told({ actor: "agent operator" })).toEqual(posing);
  expect(await told({ actor: "operator" })).not.toEqual(expect.arrayContaining(posing));
});

test("changes only leaves out reading and refusals", async () => {
  const events = await all(timeline(historyOf(), { actor: "shopper", changesOnly: true }));
  expect(events.map(({ kind }) => kind)).toEqual([
    "sent",
    "restricted",
    "did",
    "got back",
    "asked",
    "approved",
    "sent",
    "did",
    "got back",
  ]);
});

test("an agent cannot pass for the operator", async () => {
  expect((await told({})).at(-1)).toMatch(/^agent operator refused system.grant/);
});

test("times and ranges include both of their ends", async () => {
  const daily = store.log.map((bytes, step) => {
    const entry = decodeJson<any>(bytes);
    return encodeJson({ ...entry, receipt: { ...entry.receipt, timestamp: Date.UTC(2027, 0, 1, 12) + step * DAY } });
  });
  const steps = async (filter: TimelineFilter) =>
    (await all(timeline(historyOf(daily), filter, Date.UTC(2027, 0, 6, 12)))).map(({ step }) => step);
  expect(await steps({ since: "2027-01-02Z", until: "2027-01-04Z" })).toEqual([1, 2, 3]);
  expect(await steps({ on: "2027-01-03Z" })).toEqual([2]);
  expect(await steps({ on: "2 days ago" })).toEqual([3]);
  expect(await steps({ since: "2d", to: 4 })).toEqual([3, 4]);
  expect(() => timeline(historyOf(), { since: "today", until: "2020-01-01" })).toThrow(
    "until must not be before since",
  );
});

test("one step is told in full, and says so once its blobs are gone", async () => {
  const shown = formatStep(await describeStep(historyOf(), orderStep));
  for (const part of ['1. fill "Quantity" with "2"', "Quantity: 1 -> 2", "csrf_token: ", "~ In stock: "]) {
    expect(shown).toContain(part);
  }
  const pruned = historyOf(store.log, new Map());
  expect(formatStep(await describeStep(pruned, orderStep))).toMatch(/The request is pruned.*The answer is pruned/s);
  expect((await told({ from: orderStep, to: orderStep }, pruned)).at(-1)).toContain("the answer is pruned");
  await expect(describeStep(historyOf(), 999)).rejects.toMatchObject({ code: "not_found" });
});

test("no format carries a control character or the password, and each event is one line", async () => {
  const events = await all(timeline(historyOf()));
  const [text, json, csv] = [await encoded("text"), await encoded("json"), await encoded("csv")];
  const steps = await Promise.all(store.log.map((_, step) => describeStep(historyOf(), step)));
  for (const output of [text, json, csv.replaceAll("\r\n", "\n"), ...steps.map(formatStep)]) {
    expect(output).not.toMatch(UNSAFE);
    expect(output).not.toContain(shop.account.password);
  }
  expect(JSON.parse(json)).toEqual(events);
  expect(text.split("\n").filter((line) => line.startsWith(" "))).toHaveLength(events.length);
  expect(csv.split("\r\n")).toHaveLength(events.length + 2);
});

test("CSV cells stay text", async () => {
  const csv = await encoded("csv");
  expect(csv).toContain(`,"'=1+1",`);
  expect(csv).toContain(`,"'007",`);
  expect(csv).toContain("x;'=cmd");
});

test("an empty timeline is still well formed", async () => {
  const none = (format: "json" | "csv") => encoded(format, historyOf(), { actor: "nobody" });
  expect([await none("json"), await none("csv")]).toEqual([
    "[]\n",
    "\ufeffstep,time,role,actor,action,kind,text,change,target,status,approval,approver\r\n",
  ]);
});

/** Puts a value in place of the member that a walk by `turns` ends at. */
function replaced(bytes: Bytes, turns: number[], value: unknown): Bytes {
  const walk = (node: any, [turn, ...rest]: number[]): unknown => {
    const keys = typeof node === "object" && node !== null ? Object.keys(node) : [];
    if (turn === undefined || keys.length === 0) return value;
    const key = keys[turn % keys.length]!;
    return Object.assign(node, { [key]: walk(node[key], rest) });
  };
  return encodeJson(walk(decodeJson(bytes), turns));
}

test("entries and blobs of any shape give safe text or a coded error", async () => {
  const value = fc.oneof(fc.constantFrom(HOSTILE, [HOSTILE], { toString: 1 }, null), fc.jsonValue({ maxDepth: 2 }));
  const turns = fc.array(fc.nat(), { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(
    fc.nat(store.log.length - 1),
    turns,
    value,
    fc.boolean(),
    async (step, turns, value, inBlobs) => {
      const log = store.log.map((bytes, at) => (at === step && !inBlobs ? replaced(bytes, turns, value) : bytes));
      const blob: History["blob"] = async (hash) => {
        const bytes = store.blobs.get(hash);
        return bytes && inBlobs ? replaced(bytes, turns, value) : bytes;
      };
      const history = { ...historyOf(log), blob };
      try {
        expect(await encoded("text", history, { from: step, to: step })).not.toMatch(UNSAFE);
        expect(formatStep(await describeStep(history, step))).not.toMatch(UNSAFE);
      } catch (error) {
        if (!(error instanceof CounterfoilError && error.code === "entry_malformed")) throw error;
      }
    },
  );
  await fc.assert(property, { numRuns: 500 });
});
