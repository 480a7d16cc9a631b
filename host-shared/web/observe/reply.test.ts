import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { observerOf } from "../../../tests/support/observer.ts";
import { ALPHABETS, oddText, seeded } from "../../../tests/support/odd-text.ts";
import { parts } from "../../../tests/support/page-markup.ts";
import { read, reread } from "../../../tests/support/read-page.ts";
import { MAX_BUDGET, type ObserveOptions } from "./contract.ts";
import { PageCore } from "./core.ts";
import { estimator } from "./estimator.ts";

type Observer = ReturnType<typeof observerOf>;

function readOn(observer: Observer, request: ObserveOptions, laterBudget = request.budget): Record<string, any>[] {
  const replies = [observer.observe(request)];
  for (let cursor = replies[0]!.cursor; cursor; cursor = replies.at(-1)!.cursor) {
    replies.push(observer.observe({ cursor, budget: laterBudget, format: request.format }));
  }
  return replies;
}

/** Every unit in some JSON replies, with those that came in parts put together again. */
function unitsIn(replies: Record<string, any>[]): Record<string, any>[] {
  const entries = replies.flatMap(({ units }) => units).sort((a, b) => (a.part?.[0] ?? 0) - (b.part?.[0] ?? 0));
  const units: Record<string, any>[] = [];
  for (const { part, ...entry } of entries) {
    const start = part?.[0] ? units.find(({ ref }) => ref === entry.ref)! : undefined;
    if (!start) units.push(entry);
    else
      for (const key of ["name", "description", "value"]) if (entry[key]) start[key] = (start[key] ?? "") + entry[key];
  }
  return units.sort((a, b) => a.ref.slice(1) - b.ref.slice(1));
}

test("cursors reach every unit exactly once, within each budget, and the counts say how many are left", () => {
  const budget = fc.integer({ min: 160, max: 700 });
  fc.assert(
    fc.property(parts, budget, budget, fc.constantFrom(undefined, "delete beta"), (html, first, later, goal) => {
      const page = read(html.join(""));
      const observer = observerOf(page);
      const replies = readOn(observer, { format: "json", budget: first, goal }, later);
      replies.forEach((reply, at) => {
        expect(estimator.count(JSON.stringify(reply))).toBeLessThanOrEqual(at === 0 ? first : later);
        const { overBudget = 0, irrelevant = 0 } = reply.omitted ?? {};
        const left = new Set(replies.slice(at + 1).flatMap(({ units }) => units.map(({ ref }: any) => ref)));
        expect(overBudget + irrelevant).toBe(left.size);
      });
      const units = unitsIn(replies);
      expect(units).toHaveLength(page.units.length);
      expect(units).toEqual(unitsIn([observer.json({ budget: MAX_BUDGET })]));
    }),
  );
});

test("in text, every word is said once however the page is cut", () => {
  fc.assert(
    fc.property(parts, fc.integer({ min: 90, max: 500 }), (html, budget) => {
      let count = 0;
      const page = read(html.join("").replace(/gamma/g, () => `w${count++}w`));
      const marksIn = (replies: Record<string, any>[]) =>
        replies.flatMap(({ text }) => text.match(/w\d+w/g) ?? []).sort();
      const whole = marksIn(readOn(observerOf(page), { budget: MAX_BUDGET }));
      expect(marksIn(readOn(observerOf(page), { budget }))).toEqual(whole);
      const said = page.units.flatMap(({ name, value = "", span }) =>
        span ? [] : (`${name} ${value}`.match(/w\d+w/g) ?? []),
      );
      expect(whole).toEqual(said.sort());
    }),
  );
});

test("a value larger than the budget is read in parts that add up to it", () => {
  const value = Array.from({ length: 600 }, (_, at) => `line ${at} "😀" [e1 state=x`).join("\n");
  const observer = observerOf(read(`<textarea aria-label=Text>${value}</textarea>`));
  const texts = readOn(observer, { budget: 200 }).map(({ text }) => text as string);
  expect(texts.flatMap((text) => [...text.matchAll(/\]=(".*")/g)].map((match) => JSON.parse(match[1]!))).join("")).toBe(
    value,
  );
  expect(Math.max(...texts.map((text) => countTokens(text)))).toBeLessThanOrEqual(210);
});

test("within reads a container, or a heading's section", () => {
  const observer = observerOf(
    read("<h2>One</h2><p>a<h3>Sub</h3><p>b<h2>Two</h2><p>c<nav><a href=/x>X</a><a href=/y>Y</a></nav>"),
  );
  const body = (within: string) => observer.text({ within }).split("\n").slice(2);
  observer.text();
  expect(body("e1")).toEqual(["## One [e1]", "a", "### Sub [e2]", "b"]);
  expect(body("e4")).toEqual(["[e4:navigation]", "[e5 X] https://example.test/x", "[e6 Y] https://example.test/y"]);
});

test("a cursor can be repeated, and is stale once the state has moved on", () => {
  const page = read("<p>Some words to fill the page.".repeat(100));
  const observer = observerOf(page);
  const { cursor } = observer.json({ budget: 200 });
  expect(observer.json({ cursor, budget: 200 }).units).toEqual(observer.json({ cursor, budget: 200 }).units);
  observer.show(reread(page), "edit");
  for (const stale of [cursor, "nonsense"]) {
    expect(() => observer.observe({ cursor: stale })).toThrow(expect.objectContaining({ code: "cursor_stale" }));
  }
});

test("alerts and invalid controls are kept, and the reply says when they alone overrun", () => {
  const html = `${"<p>Filler text.".repeat(200)}${"<p role=alert>The card was declined by the bank.".repeat(12)}<p><input aria-label=Zip aria-invalid=true>`;
  for (const [budget, isExceeded] of [
    [60, true],
    [300, false],
  ] as const) {
    const text = observerOf(read(html)).text({ budget, goal: "filler" });
    expect(text.match(/declined/g)).toHaveLength(12);
    expect(text).toContain("invalid");
    expect(text.includes("budget_exceeded")).toBe(isExceeded);
  }
});

test("a long title, URL and report fit inside the budget", () => {
  const page = read(`<title>${"Title ".repeat(99)}</title><p>Content`, {
    url: `https://example.test/${"x9Z".repeat(999)}`,
  });
  const report = Array.from({ length: 64 }, (_, at) =>
    at === 40
      ? { do: "fill", outcome: "failed" as const, code: "missing_ref", detail: "why ".repeat(99) }
      : { do: at % 2 ? "fill" : "check", outcome: "ok" as const },
  );
  const sent = [
    observerOf(page).text({ budget: 150, report }),
    JSON.stringify(observerOf(page).json({ budget: 150, report })),
  ];
  for (const text of sent) {
    expect(text).toMatch(/missing_ref.*Content/s);
    expect(countTokens(text)).toBeLessThanOrEqual(150);
  }
});

test.each(Object.keys(ALPHABETS))("random %s text stays within 1.05 of the budget, and uses most of it", (name) => {
  const random = seeded(7);
  for (const wordLength of [5, 500]) {
    const paragraphs = Array.from({ length: 80 }, () => oddText(ALPHABETS[name]!, 60, wordLength, random));
    const page = read(paragraphs.map((text) => `<p>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}`).join(""));
    for (const budget of [200, 1000]) {
      const used = countTokens(observerOf(page).text({ budget })) / budget;
      expect(used).toBeLessThanOrEqual(1.05);
      if (budget === 1000) expect(used).toBeGreaterThan(0.75);
      expect(countTokens(JSON.stringify(observerOf(page).json({ budget }))) / budget).toBeLessThanOrEqual(1.05);
    }
  }
});

test("an exact tokenizer makes the budget exact, and is named", () => {
  const tokenizer = { name: "o200k_base", count: (text: string) => countTokens(text) };
  const page = read("<p>Some words, and <a href=/x>a link</a>.".repeat(300));
  const used = countTokens(observerOf(page, { tokenizer }).text({ budget: 500 }));
  expect(used).toBeLessThanOrEqual(500);
  expect(used).toBeGreaterThan(470);
  expect(observerOf(page, { tokenizer }).json().estimator).toBe("o200k_base");
});

test("a trap in the component costs only the call that met it", async () => {
  const { nodePlatform } = await import("../../../host-node/ports/system/platform.ts");
  const core = new PageCore(await nodePlatform.wasm("core"));
  const observer = observerOf(read("<p>Still here"), { core });
  const broken = {
    nodes: [-1, 99].map((parent) => ({ parent, nature: "passive" as const })),
    texts: new Uint8Array(6),
  };
  expect(() => core.call(2, (rules) => rules.align(broken, broken))).toThrow(WebAssembly.RuntimeError);
  expect(observer.text()).toContain("Still here");
});

test("a budget with room for little but the frame is kept, and reading on still ends", () => {
  const page = read("<p>Some words to fill the page, and a few more after those.".repeat(5));
  expect(countTokens(observerOf(page).text({ budget: 30 }))).toBeLessThanOrEqual(30);
  const texts = readOn(observerOf(page), { budget: 1 }).map(({ text }) => text);
  expect(texts.join("").match(/fill/g)).toHaveLength(5);
});

test.each([
  "เป็นมนุษย์สุดประเสริฐเลิศคุณค่า กว่าบรรดาฝูงสัตว์เดรัจฉาน",
  "ऋषियों को सताने वाले दुष्ट राक्षसों के राजा रावण का सर्वनाश करने वाले",
  "天地玄黃，宇宙洪荒。日月盈昃，辰宿列張。",
  "نص حكيم له سر قاطع وذو شأن عظيم",
  "-".repeat(80),
  "a b c d e f g",
])("one unusual line said many times stays within 1.05 of the budget: %s", (line) => {
  expect(countTokens(observerOf(read(`<p>${line}`.repeat(600))).text({ budget: 1000 }))).toBeLessThanOrEqual(1050);
});

test("a small budget keeps the start of what an action heard on its way", () => {
  const detail = "HTTP 200: You entered an incorrect user name or password. Check both, and then try again.";
  const report = [
    { do: "fill", outcome: "ok" },
    { do: "submit", outcome: "ok", detail },
    { do: "navigate", outcome: "ok" },
  ] as const;
  const text = observerOf(read("<title>Home</title><p>Welcome")).text({ budget: 100, report });
  expect(text).toContain("submit (HTTP 200: You entered an incorre");
});
