import { expect, test } from "vitest";
import { read } from "../../../tests/support/read-page.ts";
import { chooseListing } from "./choose.ts";
import { csvFile } from "./csv.ts";
import { nextControl } from "./next-page.ts";

const times = (count: number, html: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => html(at + 1)).join("");

function csvOf(html: string, place?: string) {
  const { columns, rows } = chooseListing(read(html), place).listing;
  return csvFile([columns, ...rows.map((row) => columns.map((name) => row.get(name) ?? ""))])
    .trimEnd()
    .split("\n");
}

test("a table keeps its spans, empty cells and equal rows, and drops repeated headers and its paginator", () => {
  const html = `<table><thead><tr><th rowspan=2>Town<th colspan=2>Sales<tr><th>Q1<th>Q2</thead>
    <tr><td rowspan=3>Faro<td>1<td>2<tr><td><td><tr><td><td>4<tr><th>Q1<th>Q2<tr><td>Beja<td colspan=2>shut
    <tr><th colspan=3>North<tr><td>Maia<td>5<td><a href=/x>6</a>, "net"<tr><td>Maia<td>5<td>6, "net"
    <tfoot><tr><td colspan=3>1 <a href="?p=2">2</a></table>`;
  expect(csvOf(html)).toEqual([
    "Town,Sales Q1,Sales Q2",
    "Faro,1,2",
    "Faro,,4",
    "Beja,shut,",
    "North,,",
    'Maia,5,"6, ""net"""',
    'Maia,5,"6, ""net"""',
  ]);
});

test("cards are rows across a grid's lines, with a featured one and a missing field", () => {
  const card = (at: number) => `<div class="${at === 2 ? "featured" : "card"}"><h3><a href="/p/${at}">Tea ${at}</a></h3>
    <span class=price>${at} €</span> ${at === 3 ? "" : "<span class=stock>In stock</span>"}<p hidden>secret</div>`;
  const html = `<nav><ul>${times(30, (at) => `<li><a href=/${at}>Menu entry ${at}</a>`)}</ul></nav><h1>Teas</h1>
    <div class=row>${card(1)}${card(2)}${card(3)}</div><div class=row>${card(4)}${card(5)}${card(6)}</div><div class=row>${card(7)}</div>`;
  const line = (at: number) => `Tea ${at},${at} €,${at === 3 ? "" : "In stock"},https://example.test/p/${at}`;
  expect(csvOf(html)).toEqual(["title,price,stock,link", ...[1, 2, 3, 4, 5, 6, 7].map(line)]);
  expect(csvOf(html, "Tea 4")).toEqual(csvOf(html));
});

test("a grid of like cells is read by its rows", () => {
  const html = times(3, (at) => `<div class=row><div class=cell>Name ${at}</div><div class=cell>${at}</div></div>`);
  expect(csvOf(html)).toEqual(["cell,cell 2", "Name 1,1", "Name 2,2", "Name 3,3"]);
});

test("in names a listing by its heading, its caption or a row", () => {
  const html = `<table><caption>Big</caption><tr><th>A<th>B${times(9, (at) => `<tr><td>a${at}<td>b`)}</table>
    <h2>Fruit</h2><ul><li>Fig<li>Pear</ul><h2>Small</h2><table><tr><th>C<th>D<tr><td>cat<td>dog</table>`;
  expect(csvOf(html)).toHaveLength(10);
  expect(csvOf(html, "fruit")).toEqual(["text", "Fig", "Pear"]);
  for (const place of ["Small", "dog"]) expect(csvOf(html, place)).toEqual(["C,D", "cat,dog"]);
  expect(() => csvOf(html, "absent")).toThrow(/no table or repeated list at "absent"/);
  expect(() => csvOf("<h1>Hello</h1><p>One.<p>Two.")).toThrow(/no table/);
});

test("a formula is saved as text, and a number as a number", () => {
  const formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "＝A1", "-1e"];
  const numbers = ["-5", "-0.5", "+3", "-12%", "-$4.20", "-1e-3", "-", "a=b"];
  expect(csvFile([formulas, numbers])).toBe(`${formulas.map((cell) => `'${cell}`)}\n${numbers}\n`);
});

test.each([
  ['<span>1</span> <a href="?p=1">2</a> <a href="?p=2">3</a> 151 users <a href="?all">Show all</a>', "?p=1"],
  ['<a href="?p=0">1</a> <b>2</b> <a href="?p=2">3</a> … <a href="?p=8">9</a>', "?p=2"],
  ['<b>0</b> | <a href="?p=1">1</a>', "?p=1"],
  ['<a href="?p=1">1</a> <a href="?p=2">2</a> <span>3</span> 151 users', undefined],
  ['<a href="?p=1">1</a> <a href="?p=2">2</a> <a href="?p=3">3</a>', "?p=2"],
  ['<ul><li><a href="?p=1">1</a><li class=active><a href="#">2</a><li><a href="?p=3">3</a></ul>', "?p=3"],
  ['<a href="?p=9">»</a> <a href="?p=2">›</a>', "?p=2"],
  ['<a href="?p=2">Nächste Seite »</a>', "?p=2"],
  ['<a href="?p=2" rel="next">Onward</a>', "?p=2"],
  ['<a href="?p=4" class=disabled>Next</a>', undefined],
  ['<a href="/b" rel=next>Next article: Tea</a> <a href="/c">Older post</a>', undefined],
  ['<a href="">Next</a>', undefined],
  ['<a href="/steps">Next steps</a> 1 <a href="/day/2">2</a>', undefined],
])("the paginator %s leads to %s", (paginator, query) => {
  const page = read(`<table><tr><th>A<th>B<tr><td>x<td><a href="/row">Next</a></table><div>${paginator}</div>`);
  const { listing, rivals } = chooseListing(page);
  expect(page.units[nextControl(page, listing, rivals) ?? -1]?.destination).toBe(query && page.url + query);
});
