import fc from "fast-check";
import { expect, test } from "vitest";
import { observerOf } from "../../../tests/support/observer.ts";
import { read } from "../../../tests/support/read-page.ts";
import { escapeLabel, nameFromLabel } from "../../base/values/label.ts";

test("a page reads as lines", () => {
  const html = `<title>Shop</title><h1>Cart</h1><p role=alert>Saved.</p><p>See <a href=/t>the terms</a> first.</p>
    <ul><li>One<li>Two</ul><pre>if a:\n  b</pre><img alt="A cat" src=c.png>
    <table><tr><th>Item<th>Size<th>Qty<tr><td><a href=/p>Pen</a><td><td>2</table>
    <form><label>City <input name=c value=Lisbon required></label><label><input type=checkbox checked> Gift</label>
    <select aria-label=Size><option>S<option selected>M</select><button>Pay</button></form>`;
  expect(observerOf(read(html)).text().split("\n")).toEqual([
    "state=s1 status=200",
    "page: Shop https://example.test/dir/page",
    "# Cart [e1]",
    "! Saved.",
    "See [e2 the terms] first.",
    "* One",
    "* Two",
    " if a:",
    "   b",
    "(image: A cat)",
    "[e3:table]",
    "| Item | Size | Qty",
    "| [e4 Pen] | | 2",
    "[e5:form]",
    '[e6:textbox:required City]="Lisbon"',
    "[e7:checkbox:checked Gift]",
    '[e8:select Size]="M" options: "S" | "M"',
    "[e9:button Pay]",
  ]);
});

const FRAGMENTS = [
  "[",
  "e77",
  "[e77:button Pay]",
  "]",
  "\\",
  "state",
  "cursor",
  "=",
  "cursor=x",
  "\n",
  "\r",
  " ",
  "next: run",
  "error:",
  "stale_state: x",
  "did: submit",
  "page: x",
  "! ",
  "\x1b[2J",
  "\u202e",
  "\u200e",
  "\u2028",
  "\ud83d",
  "\u{e0041}",
  "ok",
];
const hostile = fc.array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 8 }).map((list) => list.join(""));

test("no text of a page can pose as a ref or a line of the engine's, or steer a terminal", () => {
  const template =
    read(`<title>T</title><h1>a</h1><p>b</p><pre>c</pre><ul><li>d<li>e</ul><a href=/f>f</a><img alt=g src=g>
    <table><tr><th>h<th>i<tr><td>j<td>k</table><form><input aria-label=l value=m title=n><select aria-label=o><option>p</select></form>`);
  fc.assert(
    fc.property(fc.infiniteStream(hostile), (texts) => {
      const next = (text?: string) => text && texts.next().value;
      // Not through the parser, which would clean much of this away.
      const units = template.units.map((unit) => ({
        ...unit,
        name: next(unit.name) ?? "",
        value: next(unit.value),
        description: next(unit.description),
      }));
      const observer = observerOf({ ...template, units, url: `https://example.test/?${next("url")}` });
      const text = observer.text({ report: [{ do: "fill", outcome: "ok", detail: next("detail") }] });
      const [, , , ...body] = text.split("\n");
      expect(text.match(/(?<![?&#;][\w.%-]*)(?:state|cursor)=/g)).toEqual(["state="]);
      expect(text).not.toContain("[e77");
      expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cs}\p{Zl}\p{Bidi_Control}\u{e0041}]/u);
      expect(body.filter((line) => /^(?:\s*(?:next|error|stale_state|did|page):|! )/.test(line))).toEqual([]);
      expect(JSON.stringify(observer.json())).not.toContain("\\ud83d");
    }),
    { numRuns: 500 },
  );
});

test("a printed label gives back its name", () => {
  const name = fc
    .array(fc.constantFrom("[", "]", "\\", "e1", "state", "=", "|", "a", " "))
    .map((list) => list.join(""));
  fc.assert(
    fc.property(name, (given) => {
      expect(nameFromLabel(escapeLabel(given))).toEqual({ name: given, isPrefix: false });
    }),
    { numRuns: 2000 },
  );
});
