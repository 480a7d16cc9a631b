import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { memoryVault } from "../../../../../tests/support/memory-vault.ts";
import { addMail, ask, messageNamed, named } from "../../../../../tests/support/messages.ts";
import { IndexDatabase } from "../cache/database.ts";
import { evidenceOf } from "../index.ts";

const DAY = 86_400_000;
const START = Date.UTC(2026, 0, 1);

/** Three conversations of ten, with many equal times. */
const MESSAGES = Array.from({ length: 30 }, (_, n) =>
  messageNamed(`n${n}`, {
    time: START + ((n * 7) % 10) * DAY,
    references: [`root${n % 3}`],
    direction: n % 2 ? "out" : "in",
    cc: [{ address: `team${n % 5}@example.org` }],
  }),
);

test("pages of a recall are the matching messages in order, for any filters", async () => {
  const vault = await memoryVault();
  const step = await addMail(vault, ...MESSAGES);
  const requests = fc.record(
    {
      conversation: fc.constant(`t${step}.1`),
      person: fc.constant("team2@example.org"),
      direction: fc.constantFrom("in", "out"),
      since: fc.constant("2026-01-03Z"),
      until: fc.constant("2026-01-08Z"),
      order: fc.constantFrom("newest", "oldest"),
      limit: fc.integer({ min: 1, max: 9 }),
      budget: fc.integer({ min: 150, max: 900 }),
    },
    { requiredKeys: [] },
  );
  const isRecalled = fc.asyncProperty(requests, async (request) => {
    const { conversation, person, direction, since, until, order = conversation ? "oldest" : "newest" } = request;
    const expected = MESSAGES.filter((each, n) => {
      const isInPeriod = (!since || each.time! >= START + 2 * DAY) && (!until || each.time! <= START + 7 * DAY);
      return (
        isInPeriod &&
        (!conversation || n % 3 === 1) &&
        (!person || n % 5 === 2) &&
        (direction ?? each.direction) === each.direction
      );
    }).sort((a, b) => a.time! - b.time!);
    let answer = await ask(vault, "recall", { ...request });
    const seen = named(answer);
    while (answer.cursor) {
      answer = await ask(vault, "recall", { cursor: answer.cursor });
      seen.push(...named(answer));
    }
    expect(order === "oldest" ? seen : seen.reverse()).toEqual(expected.map(({ subject }) => subject));
  });
  await fc.assert(isRecalled, { numRuns: 60 });
});

test("every filter of a recall narrows an index, and nothing is sorted", async () => {
  const vault = await memoryVault();
  const step = await addMail(vault, ...MESSAGES);
  const all = vi.spyOn(IndexDatabase.prototype, "all");
  onTestFinished(() => all.mockRestore());
  const filters = [
    [{ conversation: `t${step}.1` }, "thread=?"],
    [{ person: "sales@example.org" }, "address=?"],
    [{ direction: "out" }, "direction=?"],
    [{ since: "2026-01-02Z" }, "time>?"],
  ] as const;
  for (let choice = 0; choice < 1 << filters.length; choice++) {
    const chosen = filters.filter((_, bit) => choice & (1 << bit));
    await ask(vault, "recall", Object.assign({}, ...chosen.map(([filter]) => filter)));
    const [sql, ...values] = all.mock.lastCall!;
    const plan = (all.mock.contexts.at(-1) as IndexDatabase).all<{ detail: string }>(
      `EXPLAIN QUERY PLAN ${sql}`,
      ...values,
    );
    const walks = plan.map(({ detail }) => detail).filter((detail) => !/^(MERGE|LEFT|RIGHT)/.test(detail));
    expect(walks.length).toBeGreaterThan(0);
    for (const walk of walks)
      for (const part of ["SEARCH", ...chosen.map(([, key]) => key)]) expect(walk).toContain(part);
  }
});

test("a person's mail follows a merge of conversations, and a direction that is learnt later", async () => {
  const vault = await memoryVault();
  const step = await addMail(vault, messageNamed("a"), messageNamed("b"));
  await addMail(vault, messageNamed("c", { direction: "out", references: ["a@example.org", "b@example.org"] }));
  const filters = { person: "buyer@example.net", conversation: `t${step}.1`, direction: "out" };
  expect(named(await ask(vault, "recall", filters))).toEqual(["a", "b", "c"]);
  expect(named(await ask(vault, "search", { ...filters, query: "text" })).sort()).toEqual(["a", "b", "c"]);
});

test("a cursor leaves out later mail, and serves only its own caller and filters", async () => {
  const vault = await memoryVault();
  await vault.grant({ agent: "scout" }, ["evidence"]);
  await addMail(vault, messageNamed("a", { time: 2 }), messageNamed("b", { time: 1 }));
  const { cursor } = await ask(vault, "recall", { limit: 1 });
  await addMail(vault, messageNamed("late", { time: 0 }));
  expect(named(await ask(vault, "recall", { cursor, limit: 5 }))).toEqual(["b"]);
  await expect(ask(vault, "recall", { cursor }, "scout")).rejects.toMatchObject({ code: "cursor_stale" });
  await expect(ask(vault, "recall", { cursor, direction: "out" })).rejects.toThrow("another value of direction");
});

test("context gives a message among its neighbours, and a long one in parts", async () => {
  const vault = await memoryVault();
  const text = "Ünïcödé 🎉🎉 line\n".repeat(900);
  const thread = [0, 1, 2, 3, 4, 5].map((n) =>
    messageNamed(`n${n}`, { time: n, references: ["root"], ...(n === 3 && { text }) }),
  );
  const step = await addMail(vault, ...thread, messageNamed("other", { time: 3 }));
  const citation = `m${step}.3`;
  const answer = await ask(vault, "context", { citation });
  expect(named(answer)).toEqual(["n1", "n2", "n3", "n4", "n5"]);
  expect(answer).toMatchObject({ cited: citation, hasEarlier: true, hasLater: false, coverage: { complete: false } });
  let read = "";
  for (let part = answer.results[2]; ; ) {
    read += part.text;
    if (!part.nextOffset) break;
    [part] = (await ask(vault, "context", { citation, offset: part.nextOffset })).results;
  }
  expect(read).toBe(text);
  await expect(ask(vault, "context", { citation: "m99.0" })).rejects.toMatchObject({ code: "not_found" });
  await expect(ask(vault, "context", { citation: "12" })).rejects.toMatchObject({ code: "invalid_input" });
});

test("resolve gives one answer only when there is one", async () => {
  const vault = await memoryVault();
  const step = await addMail(
    vault,
    messageNamed("Spring order", { from: { address: "north@example.org", name: "Équipe Nord" } }),
    messageNamed("Re: Spring order", {
      from: { address: "north@example.org" },
      time: START + 1,
      references: ["Spring order@example.org"],
    }),
    messageNamed("Autumn order", { from: { address: "north@example.org.uk", name: "Equipe Sud" } }),
  );
  const resolve = (query: string) => ask(vault, "resolve", { query });
  const north = {
    kind: "person",
    address: "north@example.org",
    name: "Équipe Nord",
    messages: 2,
    citation: `m${step}.1`,
  };
  expect(await resolve("nord equipe")).toMatchObject({ status: "resolved", results: [north] });
  expect(await resolve("NORTH@example.org")).toMatchObject({ status: "resolved", results: [north] });
  expect(await resolve("equi")).toMatchObject({ status: "ambiguous", results: [north, { name: "Equipe Sud" }] });
  expect(await resolve("Re: spring")).toMatchObject({
    status: "resolved",
    results: [{ conversation: `t${step}.0`, messages: 2 }],
  });
  expect(named(await resolve("order"))).toEqual(["Spring order", "Autumn order"]);
  expect(await resolve("north@example.or")).toMatchObject({ status: "none", results: [] });
});

test("coverage counts what is known to be missing", async () => {
  const vault = await memoryVault();
  const evidence = await evidenceOf(vault);
  const batch = { source: "one", messages: [messageNamed("a")], skipped: [{ where: "message 2", problem: "cut" }] };
  await evidence.add({ ...batch, complete: false });
  expect((await ask(vault, "recall")).coverage).toEqual({
    complete: false,
    messages: 1,
    skipped: 1,
    unfinishedSources: 1,
  });
  await evidence.add({ ...batch, complete: true });
  expect((await ask(vault, "recall")).coverage).toEqual({ complete: false, messages: 1, skipped: 1 });
});
