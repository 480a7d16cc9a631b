import fc from "fast-check";
import { encode } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { memoryVault } from "../../../../../tests/support/memory-vault.ts";
import { addMail, ask, messageNamed, named } from "../../../../../tests/support/messages.ts";
import { answerText } from "./display.ts";
import { matchOf, termsOf } from "./search-terms.ts";

const TEXTS = {
  french: "Un été au Café de Zürich, près de la Straße.",
  decomposed: "Le re\u0301sume\u0301 de Łódź",
  japanese: "明日は東京で会議があります。猫も来ます。ｶﾞｲﾄﾞ付き",
  kyoto: "京都の東にある",
  korean: "내일 서울에서 회의가 있습니다",
  thai: "พรุ่งนี้มีประชุมที่กรุงเทพ",
  greek: "Η ΟΔΟΣ είναι κλειστή",
  hindi: "कल बैठक है",
  plus: "We use C++ here.",
  sharp: "We use C# here, see #4521.",
  plain: "Plan C is near, or not.",
  address: "Write to first.last+tag@mail.example.com about O’Brien's 50% re-order of $1,200.50 🎉",
  invisible: "pay\u00adment over\u200ddue",
};

async function corpus() {
  const vault = await memoryVault();
  await addMail(vault, ...Object.entries(TEXTS).map(([name, text]) => messageNamed(name, { text })));
  return vault;
}

test.each([
  ["ETE cafe zurich", "french"],
  ["strasse", "french"],
  ["résumé lodz", "decomposed"],
  ["東京", "japanese"],
  ["猫", "japanese"],
  ["東京、会議", "japanese"],
  ["ガイド", "japanese"],
  ["京都", "kyoto"],
  ["서울", "korean"],
  ["회의".normalize("NFD"), "korean"],
  ["ประชุม", "thai"],
  ["οδός", "greek"],
  ["बैठक", "hindi"],
  ["c++", "plus"],
  ["C#", "sharp"],
  ["#4521", "sharp"],
  ["NEAR OR NOT", "plain"],
  ["near(plan)", "plain"],
  ['"is near', "plain"],
  ["“plan c”", "plain"],
  ["-plan ^near", "plain"],
  ["<first.last+tag@mail.example.com>", "address"],
  ["o'brien 50% re-order $1,200.50", "address"],
  ["🎉", "address"],
  ["payment overdue", "invisible"],
  ["paym*", "invisible"],
] as const)("%s finds the %s message alone", async (query, name) => {
  const answer = await ask(await corpus(), "search", { query });
  expect(answer.results).toMatchObject([{ subject: name, snippet: TEXTS[name] }]);
});

test.each(['"near is"', "plan zurich", "***", '"', "text:plan", "paym"])("%s finds nothing", async (query) => {
  expect(await ask(await corpus(), "search", { query })).toMatchObject({ results: [], coverage: { complete: true } });
});

test("any text is a query, and finds a message that holds it", async () => {
  const vault = await memoryVault();
  const syntax = fc.string({ unit: fc.constantFrom(...`"*():^-+{}' \0aN東é`, "NEAR", "AND"), minLength: 1 });
  let made = 0;
  const isFound = fc.asyncProperty(fc.oneof(syntax, fc.string({ unit: "grapheme", minLength: 1 })), async (text) => {
    const name = `n${made++}`;
    await addMail(vault, messageNamed(name, { text: `the ${text} end` }));
    expect(named(await ask(vault, "search", { query: `${name} ${text}` }))).toEqual([name]);
    await ask(vault, "resolve", { query: text });
  });
  await fc.assert(isFound, { numRuns: 150 });
});

test.each(["東", "\ufdfa", "a ", "a-", "é* "])(
  "the longest query of %s is answered, and a longer refused",
  async (unit) => {
    const vault = await memoryVault();
    const query = unit.repeat(1000 / unit.length);
    const attachments = [{ name: query, type: "text/plain", bytes: new Uint8Array(1) }];
    await addMail(
      vault,
      messageNamed("a", { text: query, from: { address: "x@example.org", name: query }, attachments }),
    );
    for (const [name, field] of [
      ["search", "query"],
      ["resolve", "query"],
      ["attachments", "name"],
    ])
      expect((await ask(vault, name!, { [field!]: query })).results).not.toEqual([]);
    await expect(ask(vault, "search", { query: `${query}more` })).rejects.toMatchObject({ code: "invalid_input" });
  },
);

test("a subject outranks a passing mention, and the snippet is where the words meet", async () => {
  const vault = await memoryVault();
  const filler = "Très long préambule 前置き. ".repeat(400);
  const text = `A refund. ${filler}The refund of the deposit is due. ${filler}`;
  await addMail(vault, messageNamed("long", { text }), messageNamed("Deposit refund"), messageNamed("other"));
  const answer = await ask(vault, "search", { query: "deposit refund" });
  expect(named(answer)).toEqual(["Deposit refund", "long"]);
  const { snippet, citation, offset } = answer.results[1];
  expect(snippet).toMatch(/^….*The refund of the deposit is due\..*…$/);
  expect((await ask(vault, "context", { citation, offset, budget: 400 })).results[0].text).toContain("the deposit");
});

test("filters narrow a search", async () => {
  const vault = await memoryVault();
  const step = await addMail(
    vault,
    messageNamed("old", { time: Date.UTC(2020, 5, 5) }),
    messageNamed("sent", { direction: "out", from: { address: "me@example.org" }, references: ["old@example.org"] }),
    messageNamed("copied", { cc: [{ address: "legal@example.org" }] }),
  );
  const found = async (filters: object) => named(await ask(vault, "search", { query: "text", ...filters })).sort();
  expect(await found({ until: "2020-12" })).toEqual(["old"]);
  expect(await found({ direction: "out" })).toEqual(["sent"]);
  expect(await found({ person: "Legal <LEGAL@example.org>" })).toEqual(["copied"]);
  expect(await found({ conversation: `t${step}.0` })).toEqual(["old", "sent"]);
  expect(await found({ kind: "page" })).toEqual([]);
});

test("a cursor reaches each hit once, while new mail changes the ranking", async () => {
  const vault = await memoryVault();
  const batch = (from: number) =>
    Array.from({ length: 25 }, (_, n) => messageNamed(`n${from + n}`, { text: `tea ${"cup ".repeat(n % 7)}` }));
  await addMail(vault, ...batch(0));
  const seen = [];
  for (let request: object = { query: "tea", limit: 4 }; ; ) {
    const answer = await ask(vault, "search", request);
    seen.push(...named(answer));
    expect(answer.coverage.complete).toBe(!answer.cursor);
    if (!answer.cursor) break;
    await addMail(vault, ...batch(100 * seen.length));
    request = { cursor: answer.cursor };
  }
  expect(seen.sort()).toEqual(
    batch(0)
      .map(({ subject }) => subject)
      .sort(),
  );
});

test.each([150, 400, 2000])("every answer keeps within a budget of %i, whatever a sender wrote", async (budget) => {
  const vault = await memoryVault();
  const long = (text: string) => `tea ${text.repeat(3000)}`;
  const messages = ["word ", "会議🎉", "\u001b\u202e", "x9Qz/+"].map((text) => {
    const party = { address: `${text.repeat(90)}@example.org`, name: long(text) };
    const attachments = [{ name: long(text), type: long(text), bytes: new Uint8Array(1) }];
    const fields = { subject: long(text), text: long(text), references: ["root"], attachments };
    return messageNamed(text, { ...fields, from: party, to: Array(30).fill(party) });
  });
  const step = await addMail(vault, ...messages);
  const requests: [string, object][] = [
    ["search", { query: "tea" }],
    ["resolve", { query: "tea" }],
    ["recall", {}],
    ["attachments", {}],
    ...messages.map((_, n): [string, object] => ["context", { citation: `m${step}.${n}` }]),
  ];
  for (const [name, request] of requests) {
    const answer = await ask(vault, name, { ...request, budget });
    expect(answer.results.length).toBeGreaterThan(0);
    expect(answer.budget.used).toBeLessThanOrEqual(budget);
    expect(encode(answerText({ ...answer, step })).length, name).toBeLessThanOrEqual(budget * 1.05);
  }
});

test("a word that is repeated, in any spelling, is ranked once", () => {
  expect(matchOf(termsOf('The the, THÉ! "the" the* tea'))).toBe('"the" "the"* "tea"');
});

test("a query has at most three prefixes", async () => {
  const vault = await corpus();
  expect((await ask(vault, "search", { query: "p* n* i* P* or" })).results).toHaveLength(1);
  for (const name of ["search", "resolve"])
    await expect(ask(vault, name, { query: "p* n* i* o*" })).rejects.toMatchObject({ code: "limit_exceeded" });
});
