import { expect, test } from "vitest";
import { read, sketch } from "../../../tests/support/read-page.ts";

/** Each data cell as "text@column under headers". */
function cells(html: string) {
  const { units } = read(`<table>${html}</table>`);
  return units
    .filter((unit) => unit.role === "cell" && unit.kind !== "header")
    .map((cell) => `${cell.name}@${cell.column} ${(cell.headers ?? []).map((header) => units[header]!.name)}`.trim());
}

test("spans move cells, and headers follow", () => {
  const html = `<tr><th rowspan=2>Shop<th colspan=2>Sales<tr><th>May<th>June
    <tr><th rowspan=2>Oslo<td>1<td rowspan=0>2<tr><td>3<tr><th>Rome<td><td>4`;
  expect(cells(html)).toEqual(["1@1 Sales,May,Oslo", "2@2 Sales,June,Oslo", "3@1 Sales,May,Oslo", "4@3 Rome"]);
});

test("a section's header leaves the columns theirs", () => {
  expect(cells("<tr><th>A<th>B<tr><td>1<td>2<tr><th colspan=2>Part<tr><td>3<td>4")).toEqual([
    "1@0 A",
    "2@1 B",
    "3@0 A",
    "4@1 B",
  ]);
  expect(cells("<tr><th>A<th>B<tr><th colspan=2>Part<tr><td>1<td>2<tr><th colspan=2>Next<tr><td>3<td>4").at(-1)).toBe(
    "4@1 B",
  );
});

test("the headers attribute wins", () => {
  expect(cells("<tr><th id=a>A<th id=b>B<tr><td headers=b>1<td>2")).toEqual(["1@0 B", "2@1 B"]);
});

test("absurd spans are clamped", () => {
  expect(cells("<tr><td colspan=99999999 rowspan=99999999>1<td>2<tr><td>3")).toEqual(["1@0", "2@1000", "3@1000"]);
});

test("a caption names its table, and a lone link or icon is its cell's text", () => {
  expect(sketch(read("<table><caption>T</caption><tr><td><a href=/a>A</a><td><img alt=Yes></table>"))).toEqual([
    "table T",
    "  row",
    "    cell A",
    "      link A",
    "    cell Yes",
  ]);
});

test("ARIA tables are tables", () => {
  const html = `<div role=table><div role=row><b role=columnheader>A</b></div><div role=row><b role=cell>1</b></div></div>`;
  expect(sketch(read(html))).toEqual(["table", "  row", "    cell:header A", "  row", "    cell 1"]);
});

test.each([
  ["<table role=presentation><tr><th>A<th>B<tr><td>C<td>D</table>", ["text A B", "text C D"]],
  ["<table><tr><td>A<tr><td>B</table>", ["text A", "text B"]],
  ["<table><tr><td>A<td><h1>B</h1><tr><td>C<td>D</table>", ["text A", "heading:1 B", "text C D"]],
])("layout reads as prose: %s", (html, expected) => expect(sketch(read(html))).toEqual(expected));
