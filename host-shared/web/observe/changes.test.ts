import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { observerOf } from "../../../tests/support/observer.ts";
import { part, parts } from "../../../tests/support/page-markup.ts";
import { read, reread, sourceOf } from "../../../tests/support/read-page.ts";
import type { Page } from "../contract/page.ts";
import { MAX_BUDGET } from "./contract.ts";

type Entry = Record<string, any>;
const whole = { budget: MAX_BUDGET };

/** What a program does with a JSON diff. */
function apply(base: Entry[], diff: Entry): Entry[] {
  const gone = new Set(diff.removed);
  for (const { ref, parent } of base) if (gone.has(parent)) gone.add(ref);
  const units = new Map(base.filter(({ ref }) => !gone.has(ref)).map((unit) => [unit.ref, unit]));
  let order = [...units.keys()];
  for (const unit of diff.units) {
    const parent = units.get(unit.ref)?.parent;
    units.set(unit.ref, { ...(parent && { parent }), ...unit });
  }
  for (const { after, refs } of diff.order ?? []) {
    order = order.filter((ref) => !refs.includes(ref));
    order.splice(order.indexOf(after) + 1, 0, ...refs);
  }
  return order.map((ref) => units.get(ref)!);
}

test("the base plus a diff is the target", () => {
  let diffs = 0;
  const edit = fc.tuple(fc.constantFrom("insert", "remove", "move", "reword"), fc.nat(), fc.nat(), part);
  fc.assert(
    fc.property(parts, fc.array(edit, { maxLength: 3 }), (before, edits) => {
      const after = [...before];
      for (const [kind, from, to, fresh] of edits) {
        const taken = kind === "insert" ? [fresh] : after.splice(from % (after.length || 1), 1);
        if (kind === "reword")
          after.splice(from % (after.length + 1), 0, ...taken.map((html) => html.replace("beta", "delta")));
        else if (kind !== "remove") after.splice(to % (after.length + 1), 0, ...taken);
      }
      const observer = observerOf(read(before.join("")));
      const base = observer.json(whole).units;
      observer.show(read(after.join("")), "reload");
      const diff = observer.json({ ...whole, since: "s1" });
      if (!diff.reset) diffs++;
      expect(diff.reset ? diff.units : apply(base, diff)).toEqual(observer.json(whole).units);
    }),
    { numRuns: 300 },
  );
  expect(diffs).toBeGreaterThan(200);
});

const table = (rows: string[]) =>
  read(`<table><tr><th>Name<th>Role${rows.map((row) => `<tr><td>${row.replace(" ", "<td>")}`).join("")}</table>`);

test("a text diff says what was added, updated, removed and moved", () => {
  const observer = observerOf(table(["Ann admin", "Bob guest", "Cat guest", "Dan guest", "Fay guest"]));
  observer.text();
  observer.show(table(["Fay guest", "Ann owner", "Cat guest", "Eve guest", "Dan guest"]), "reload");
  expect(observer.text({ since: "s1" }).split("\n")).toEqual([
    "state=s2 since=s1 status=200",
    'removed: "Bob guest"',
    'moved: "Fay guest" after "Name Role"',
    "~ | Ann | owner",
    "+ | Eve | guest",
  ]);
});

test("a diff is against what was shown: unseen units are not removed, and an unheard change is still news", () => {
  const rows = Array.from({ length: 200 }, (_, at) => `user${at} guest`);
  const observer = observerOf(table(rows));
  expect(observer.text({ budget: 120 })).not.toContain("user199");
  observer.show(table(["user0 owner", ...rows.slice(1, -1)]), "reload");
  observer.show(table(["user0 owner", ...rows.slice(1, -1)]), "reload");
  expect(observer.text({ since: "s2" })).toBe("state=s3 since=s2 status=200\n~ | user0 | owner");
});

test("an alert that outlasts a request is said again", () => {
  const page = () => read("<p role=alert>Wrong password</p><p>Welcome</p>", { status: 401 });
  const observer = observerOf(page());
  observer.text();
  observer.show(page(), "navigation");
  expect(observer.text({ since: "s1" })).toMatch(/^state=s2 since=s1 status=401\n!+ Wrong password$/);
});

test("a reset says why", () => {
  const observer = observerOf(table(["Ann admin"]));
  observer.text();
  observer.show(read("<p>one<p>two".repeat(9)), "reload");
  expect(observer.json({ since: "s1" }).reset).toBe("rewritten");
  for (let count = 0; count < 16; count++) observer.show(table(["Ann admin"]), "reload");
  expect(observer.json({ since: "s2" }).reset).toBe("expired");
  observer.show(read("<p>Elsewhere", { url: "https://example.test/other" }), "navigation");
  expect(observer.json({ since: "s18" }).reset).toBe("navigation");
});

const long = "word ".repeat(10_000);
const form = `<form><table><tr><th>A<th>B<tr><td>${"wide ".repeat(50)}<td><input name=city aria-label=City></table>
  <textarea aria-label=Text>${long}teh ${long}</textarea>
  <select aria-label=Size>${Array.from({ length: 300 }, (_, at) => `<option>Size ${at}`).join("")}</select>
  <input aria-label="${"long label ".repeat(25)}" title="${"help ".repeat(50)}"></form>${"<p>Filler".repeat(3000)}`;

function edit(page: Page, name: string, value: string): Page {
  const unit = page.units.find((candidate) => candidate.role !== "cell" && candidate.name.startsWith(name))!;
  const { controls, element } = sourceOf(page, unit);
  if (unit.role === "select") controls.select(element, [value]);
  else controls.fill(element, value);
  return reread(page);
}

test.each([
  ["City", "Lisbon", "Lisbon"],
  ["Text", `${long}the ${long}`, "the word"],
  ["Size", "Size 250", "Size 250"],
  ["long label", "東京".repeat(200), "東京"],
])("editing %s answers in under 100 tokens", (name, value, echo) => {
  for (const [format, budget] of [
    ["text", 100],
    ["text", MAX_BUDGET],
    ["json", 100],
    ["json", MAX_BUDGET],
  ] as const) {
    const page = read(form);
    const observer = observerOf(page);
    observer.observe({ format, budget });
    observer.show(edit(page, name, value), "edit");
    const reply = observer.observe({ format, since: "s1", goal: "filler", report: [{ do: "fill", outcome: "ok" }] });
    const sent = format === "text" ? (reply.text as string) : JSON.stringify(reply);
    expect(sent).toContain(echo);
    expect(countTokens(sent), sent).toBeLessThan(100);
  }
});

test("a JSON diff anchors only on refs that the agent has been given", () => {
  const request = fc.record({
    format: fc.constantFrom("text" as const, "json" as const),
    budget: fc.constantFrom(120, 400, MAX_BUDGET),
    goal: fc.constantFrom("", "gamma"),
  });
  fc.assert(
    fc.property(parts, part, fc.nat(), request, fc.boolean(), (before, fresh, at, first, rotates) => {
      const observer = observerOf(read(before.join("")));
      const seen = observer.observe(first) as Entry;
      const given = new Set(seen.text?.match(/(?<=\[)e\d+/g) ?? seen.units?.map(({ ref }: Entry) => ref));
      const after = rotates ? [...before.slice(1), before[0]] : [...before];
      after.splice(at % (after.length + 1), 0, fresh);
      observer.show(read(after.join("")), "reload");
      for (let diff = observer.json({ since: "s1", budget: 400 }); !diff.reset; ) {
        for (const { ref } of diff.units as Entry[]) given.add(ref);
        for (const { after, refs } of (diff.order ?? []) as Entry[])
          for (const ref of [after, ...refs]) expect(given).toContain(ref);
        if (!diff.cursor) break;
        diff = observer.json({ cursor: diff.cursor, budget: 400 });
      }
    }),
    { numRuns: 300 },
  );
});
