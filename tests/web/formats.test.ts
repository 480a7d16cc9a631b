import { expect, test } from "vitest";
import { browse } from "./browse.ts";

async function read(type: string, body: string | Buffer, status = 200, headers = {}) {
  const web = await browse({
    "/dir/file": (_, response) => response.writeHead(status, { "content-type": type, ...headers }).end(body),
    "/dir/next": "<p>Arrived",
  });
  return { web, text: (await web.open("/dir/file")).text };
}

test("JSON is read as values with their paths", async () => {
  const json = String.raw`{"staff":[{"city":"\u0412\u043e","id":12345678901234567890,"tags":["a",1.10]},{}],"a b":"x\/y"}`;
  expect((await read("application/json", json)).text).toContain(
    ' staff[0]: city: "Во", id: 12345678901234567890\n staff[0].tags: "a", 1.10\n staff: [1]: {}\n "a b": "x/y"',
  );
});

test.each(["text/plain", "text/html"])("a long line of %s gains no space", async (type) => {
  const line = `https://example.org/${"a1,b2;".repeat(200)}`;
  expect((await read(type, line)).text).toContain(line);
});

test("CSV may have a BOM, a title, semicolons and quotes", async () => {
  const { text } = await read("text/csv", '\ufeffPrices\r\n\r\nItem;Cost\r\n"Pen; ""red""";1,50\r\nInk;2,75\r\n');
  expect(text).toContain('| Item | Cost\n| Pen; "red" | 1,50\n| Ink | 2,75');
});

test.each([
  ["text/markdown", "# Guide\nSee [the rest](next) and `[not](this)`.\n", "and `[not](this)`."],
  ["text/markdown", "See [the rest][1].\n\n[1]: next\n```\n[not](this)\n```", " [not](this)"],
  [
    "application/rss+xml",
    "<rss><channel><title>News</title><item><title>the rest</title><link>next</link><description>&lt;p>Tea &amp;amp; cake&lt;/p></description></item></channel></rss>",
    "\nTea & cake",
  ],
  [
    "application/atom+xml",
    '<feed><title>News</title><entry><title>the rest</title><link rel="edit" href="no"/><link href="next"/><author><name>Ann</name></author></entry></feed>',
    "\nauthor: Ann",
  ],
])("links in %s can be followed", async (type, body, words) => {
  const { web, text } = await read(type, body);
  expect(text).toContain(words);
  expect((await web.act([{ do: "click", ref: /\[(e\d+) the rest]/.exec(text)![1]! }])).text).toContain("Arrived");
});

test.each([
  ["windows-1251", "Библиотека открыта до девяти часов вечера, и книги можно взять на первом этаже."],
  ["shift_jis", "来週の月曜日から、閲覧室は夜の九時まで開いています。"],
  ["windows-1252", "Le café est fermé"],
  ["windows-1252", "Größe"],
  ["windows-1252", "Price: £5"],
])("undeclared %s is detected", async (encoding, words) => {
  const { loadCharset } = await import("../../host-shared/base/text/charset.ts");
  const body = Buffer.from((await loadCharset(encoding)).toBytes(`<p>${words}</p>`));
  expect((await read("text/html", body)).text).toContain(words);
});

test("a refusal says how long to wait, or how to log in", async () => {
  expect((await read("text/html", "No", 429, { "retry-after": "120" })).text).toContain("wait 120 seconds");
  const { text } = await read("text/html", "No", 401, {
    "www-authenticate": 'Negotiate, Basic realm="Staff", charset="UTF-8"',
  });
  expect(text).toMatch(/Negotiate or Basic authentication, realm "Staff".* secret set NAME --origin \S+ --kind basic/);
});
