import { expect, test } from "vitest";
import { observerOf } from "../../../tests/support/observer.ts";
import { read } from "../../../tests/support/read-page.ts";
import { estimator } from "./estimator.ts";

const times = (count: number, html: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => html(at)).join("");
const filler = times(
  80,
  (at) => `<p>Paragraph ${at} goes on at some length regarding nothing whatever, like each of its neighbours.</p>`,
);
const seen = (html: string, goal?: string, budget = 150) => observerOf(read(html)).text({ goal, budget });

test.each([
  ["shipping costs", "It was shipped without delay."],
  ["ETE a ZURICH", "Un été à Zürich."],
  ["strasse", "Die Straße ist gesperrt."],
  ["Versicherung", "Die Krankenversicherung zahlt."],
  ["доставка", "Условия ДОСТАВКИ товара."],
  ["οδος", "Η ΟΔΌΣ είναι κλειστή."],
  ["tieng viet", "Học Tiếng Việt."],
  ["東京の天気は？", "明日の東京は晴れの天気です。"],
  ["배송비", "배송비는 무료입니다."],
  ["ราคาสินค้า", "ดูราคาของเราได้ที่นี่"],
  ["المكتبة", "ذهبت إلى مَكْتَبَة قريبة."],
])("the goal %s finds %s", (goal, text) => {
  const html = `${filler}<p>${text}</p>${filler}`;
  expect(seen(html)).not.toContain(text);
  expect(seen(html, goal)).toContain(text);
});

test("an intent finds a control that words it otherwise", () => {
  expect(seen(`${filler}<footer><a href=/x>Log in</a></footer>`, "sign in")).toContain("Log in]");
});

test("a cell brings its row and headers, a field its submit button, and a paragraph its heading", () => {
  const rows = times(200, (at) => `<tr><td>user${at}<td>${at * 7}`);
  const html = `${filler}<table><tr><th>Name<th>Score${rows}</table><h2>Animals</h2>${filler}<p>A zebra.</p>
    <form><input aria-label=Postcode>${filler}<button>Proceed</button></form>`;
  expect(seen(html, "user150")).toMatch(/\| Name \| Score\n(.*\n)*\| user150 \| 1050/);
  expect(seen(html, "zebra")).toMatch(/## Animals.*A zebra/s);
  expect(seen(html, "postcode")).toMatch(/Postcode.*Proceed/s);
});

test("a long list of options is summarised, and the ones that match are shown", () => {
  const html = `<select aria-label=Country>${times(250, (at) => `<option>${at === 200 ? "Portugal" : `Land ${at}`}`)}</select>${filler}`;
  expect(seen(html)).toMatch(/\(250 options\)\nParagraph 0/);
  expect(seen(html, "portugal", 200)).toMatch(/Country.*"Portugal"/s);
});

test("without a goal the main content comes first, with an outline of the rest", () => {
  const menu = times(100, (at) => `<a href=/${at}>Menu ${at}</a> `);
  const text = seen(`<nav>${menu}</nav><main>${filler}<h2>Later on</h2>${filler}</main>`, undefined, 400);
  expect(text).toMatch(/:navigation\].*Paragraph 0 .*Paragraph 1 .*## Later on/s);
  expect(text).not.toContain("Menu 9");
});

test("without a goal a long table leaves room for its paging", () => {
  const html = `<table><tr><th>Name<th>Score${times(300, (at) => `<tr><td>user${at}<td>1`)}</table><a href=/2>Next page</a>`;
  expect(seen(html, undefined, 400)).toContain("Next page");
});

test("navigation that the session has seen gives way to what it has not", () => {
  const links = (word: string) => times(20, (at) => `<a href=/${word}${at}>${word} ${at}</a> `);
  const next = read(`<nav>${links("Old")}${links("New")}</nav>`, { url: "https://example.test/next" });
  expect(observerOf(next).text({ budget: 150 })).not.toContain("New");
  const observer = observerOf(read(`<nav>${links("Old")}</nav>`));
  observer.text();
  observer.show(next, "navigation");
  expect(observer.text({ budget: 150 })).not.toContain("Old");
});

test("weights can be replaced", () => {
  const page = read(`<main>${filler}</main><nav><p>Alpha</p><a href=/b>Beta</a></nav>`);
  expect(observerOf(page).text({ budget: 150 })).not.toContain("Alpha");
  expect(observerOf(page, { weights: { navigation: 500 } }).text({ budget: 150 })).toContain("Alpha");
});

test("a goal is heeded at every budget close to the whole page's cost", () => {
  const page = read(`${times(300, (at) => `<p>Line ${at} of several`)}<p>A zebra stands here`);
  const whole = Math.round(estimator.count(observerOf(page).text({ budget: 100_000 })));
  for (let budget = whole - 10; budget < whole + 70; budget++) {
    expect(observerOf(page).text({ goal: "zebra", budget })).toContain("zebra");
  }
});

const items = times(6, (at) => `<li>Thing number ${at} of the set, in some detail`);
const rows = times(6, (at) => `<tr><td>Thing number ${at}<td>of the set, in some detail`);
test.each([
  ["a sentence", `<p>For the expedition you must pack:</p><ul>${items}</ul>`],
  ["a heading", `<h2>Expedition pack</h2><ol>${items}</ol>`],
  ["a caption", `<table><caption>Expedition pack</caption><tr><th>A<th>B${rows}</table>`],
  ["an outer row", `<table><tr><th>A<th>B<tr><td>Expedition pack<td><table><tr><th>C<th>D${rows}</table></table>`],
])("%s that matches brings its whole list", (_, html) => {
  const near = times(40, (at) => `<p>Some would pack it in at ${at}, as a paragraph of this length may well say.</p>`);
  const text = seen(`${near}${filler}${html}${filler}`, "What do I pack for the expedition?", 300);
  expect(text.match(/Thing number/g)).toHaveLength(6);
});

test("a task finds its control in a menu, though the prose has more of its words", () => {
  const prose = times(60, (at) => `<p>To create an account ${at} of events, a writer needs time and patience.</p>`);
  const html = `<nav><a href=/a>Shop</a> <a href=/b>Sign up</a></nav><main>${prose}</main>`;
  expect(seen(html, "create a new account", 300)).toContain("Sign up]");
});

test("a weak match says so and gives the outline, and a good one does neither", () => {
  const html = `<main>${filler}<h2>Postage</h2>${filler}<p>A zebra.</p>${filler}<h2>Refunds</h2>${filler}</main>`;
  expect(seen(html, "What does delivery abroad cost?", 400)).toMatch(/^state.* weak_match\n.*Postage.*Refunds/s);
  expect(seen(html, "zebra", 400)).not.toContain("weak_match");
});
