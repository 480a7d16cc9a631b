import { describe, expect, test } from "vitest";
import { read, sketch, staticPageOf } from "../../../tests/support/read-page.ts";

const typed = (type: string) => ({ headers: { "content-type": type } });
const latin1 = (text: string) => Buffer.from(text, "latin1");

describe("encodings", () => {
  test.each<[string, Uint8Array, string, string]>([
    ["the header", latin1("\x93caf\xe9\x94 \x80"), "text/html; charset=ISO-8859-1", "“café” €"],
    ["a meta", latin1("<meta charset=shift_jis>\x93\xfa\x96\x7b"), "text/html", "日本"],
    ["a late meta", latin1(`<!--${" ".repeat(2000)}--><meta charset=koi8-r>\xc4\xc1`), "text/html", "да"],
    ["a BOM over the header", Buffer.from("\ufeffé"), "text/html; charset=latin1", "é"],
    ["a UTF-16 BOM", Buffer.from("\ufeffé", "utf16le"), "text/plain", "é"],
    ["an XML declaration", latin1('<?xml encoding="koi8-r"?>\xc4'), "text/xml", '<?xml encoding="koi8-r"?>д'],
    ["undeclared UTF-8", Buffer.from("café"), "text/html", "café"],
    ["undeclared legacy text", latin1("caf\xe9"), "Text/HTML", "café"],
  ])("by %s", (_how, body, type, text) => expect(read(body, typed(type)).units[1]!.name).toBe(text));

  test("a link's query is in the page's encoding", () => {
    const { units } = read(latin1("<a href='/\xe9?q=\xe9'>A</a>"), typed("text/html; charset=latin1"));
    expect(units[1]!.destination).toBe("https://example.test/%C3%A9?q=%E9");
  });
});

describe("other types", () => {
  test("Markdown has headings, outside its code", () => {
    const page = read("\ufeff# Title\r\n\r\nText\r\n```\r\n# no\r\n```\r\n## Next ##\r\n", typed("text/markdown"));
    expect(sketch(page)).toEqual(["heading:1 Title", "text:pre Text", "text:pre ```\n# no\n```", "heading:2 Next"]);
  });

  test.each([",", ";"])("CSV with %s is a table", (mark) => {
    const { units } = read(`\ufeffa${mark}b\r\n${mark}"x${mark} ""y""\r\nz"\r\n\r\n`, typed("text/csv"));
    expect(units.map((unit) => unit.name).slice(1)).toEqual(["", "", "a", "b", "", `x${mark} "y" z`]);
    expect(units.at(-1)).toMatchObject({ role: "cell", column: 1, headers: [4] });
  });

  test.each([
    ["sep=;\r\na;b\r\n1,5;2", ["a", "b", "1,5", "2"]],
    ["sep=|\na|b", ["a", "b"]],
    ["Prices\n\na;b\n1,5;2", ["Prices", "a", "b", "1,5", "2"]],
  ])("%j finds its delimiter", (csv, cells) => {
    const { units } = read(csv, typed("text/csv"));
    expect(units.filter((unit) => unit.role === "cell").map((unit) => unit.name)).toEqual(cells);
  });

  test("broken CSV is still text", () => {
    expect(sketch(read('a,"b\nc', typed("text/csv")))).toEqual(['text:pre a,"b\nc']);
  });

  test("A long line comes in pieces that lose nothing", () => {
    const json = JSON.stringify(Array.from({ length: 200 }, (_, id) => ({ id, name: "a b" })));
    const pieces = read(json, typed("text/plain")).units.slice(1);
    expect(pieces.map((piece) => piece.name).join("")).toBe(json);
    expect(pieces.length).toBeGreaterThan(5);
  });

  test("XHTML's empty tags are closed", () => {
    expect(sketch(read("<script src='a'/><p>A</p>", typed("application/xhtml+xml")))).toEqual(["text A"]);
  });

  test("a binary file says what it is, and offers itself", () => {
    const page = read("%PDF-1.7", { url: "https://example.test/a%20b.pdf", headers: {} });
    expect(page.units).toMatchObject([{ name: "a%20b.pdf", actions: ["download"], destination: page.url }]);
    expect(page.notices).toEqual([expect.stringContaining("application/pdf, 8 bytes")]);
  });
});

describe("what a page says of itself", () => {
  test.each([
    ["0; URL='next?a=1' x", { url: "https://example.test/dir/next?a=1", seconds: 0 }],
    ["2.5,/b", { url: "https://example.test/b", seconds: 2 }],
    ["30", { url: "https://example.test/dir/page", seconds: 30 }],
    ["soon", undefined],
  ])("refresh %s", (content, refresh) => {
    expect(read(`<meta http-equiv=Refresh content="${content}">`).snapshot.refresh).toEqual(refresh);
  });

  test("the last referrer policy wins", () => {
    const headers = { "content-type": "text/html", "referrer-policy": "origin, same-origin, odd" };
    expect(staticPageOf(read("", { headers })).referrerPolicy).toBe("same-origin");
    expect(staticPageOf(read("<meta name=referrer content=never>", { headers })).referrerPolicy).toBe("no-referrer");
  });

  test.each([
    ["<div id=root></div><script src=app.js></script>", true],
    ["<noscript>Please enable JavaScript</noscript><a href=/help>Help</a><script></script>", true],
    ["<h1>Sums</h1><input><button onclick=add()>Add</button>", true],
    ["<form><input><button>Log in</button></form><script></script>", false],
    ["<nav><a href=/>Home</a></nav><div id=app>Loading…</div><script src=a.js></script>", true],
    ["<p>Thank you, your order is placed.<script></script>", false],
    ["<h1>JavaScript: a history</h1><script></script>", false],
    ["<p>Done.", false],
  ])("needs scripts: %s", (html, needs) => expect(read(html).notices).toHaveLength(needs ? 1 : 0));
});

test("a page over 10 MiB is refused", () => {
  expect(() => read(new Uint8Array(10 * 1024 * 1024 + 1))).toThrow(expect.objectContaining({ code: "limit_exceeded" }));
});
