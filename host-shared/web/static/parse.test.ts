import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { outline, stockOutline } from "../../../tests/support/stock-parse.ts";
import { parseDocument } from "./parse.ts";

const parse = (html: string) => parseDocument(html, "https://example.test/a/b", "utf-8");

const TAGS = `a b p div table tr td col colgroup caption select option form input script SCRIPT style textarea title pre
  svg math foreignObject template frameset frame noscript head body html xmp iframe plaintext br li nobr x-y`.split(
  /\s+/,
);
const SCRAPS = [
  ...`< > </ /> / = " ' & &amp; &amp &lt &#10; &#32; &#x1F600; &notit; &copy= <!-- --> --!> - <! <? <![CDATA[ ]]>`.split(
    " ",
  ),
  ...[
    " ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "\f",
    "\0",
    "é",
    "😀",
    "word",
    "two words ",
    "<!doctype html>",
    "<script ",
    "</script",
  ],
];
const scrap = fc.constantFrom(...SCRAPS);
const tagName = fc.constantFrom(...TAGS);
const attribute = fc
  .tuple(
    fc.constantFrom(" ", " ", "\n", "", "/"),
    fc.constantFrom("id", "ID", "type", "data-x", "__proto__", "1", "é", "viewbox"),
    fc.constantFrom("=", "=", "=", " = ", ""),
    fc.constantFrom('"', '"', "'", ""),
    fc.array(scrap, { maxLength: 3 }),
  )
  .map(([gap, name, equals, quote, value]) => gap + name + (equals && equals + quote + value.join("") + quote));
const piece = fc.oneof(
  scrap,
  tagName.map((tag) => `</${tag}>`),
  fc
    .tuple(tagName, fc.array(attribute, { maxLength: 3 }), fc.constantFrom(">", ">", " >", "/>"))
    .map(([tag, attributes, end]) => `<${tag}${attributes.join("")}${end}`),
);

test("gives the same tree as unmodified parse5 for any tag soup", () => {
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
      const html = pieces.join("");
      expect(JSON.stringify(outline(parse(html).root))).toBe(JSON.stringify(stockOutline(html)));
    }),
    { numRuns: 3000 },
  );
});

test("indexes elements, first ids and the base URL", () => {
  const page = parse('<base target=x><base href="../c/"><p id=a>one<p id=a>two');
  expect(page.elements.map((element) => element.index)).toEqual([0, 1, 2, 3, 4, 5, 6]);
  expect(page.ids.get("a")).toBe(page.elements[5]);
  expect(page.baseUrl).toBe("https://example.test/c/");
});

test("records the form pointer for controls misnested in a table", () => {
  const page = parse("<table><form id=f><tr><td><input id=i></td></tr></form></table>");
  expect(page.ids.get("i")!.parserForm).toBe(page.ids.get("f"));
});

describe("limits", () => {
  test("allows a depth of 256 and no more", () => {
    expect(parse("<div>".repeat(254)).elements).toHaveLength(257);
    expect(() => parse("<div>".repeat(255))).toThrow(/nesting is over the limit of 256/);
  });

  test("counts the nodes that reopened formatting tags make", () => {
    const open = Array.from({ length: 32 }, (_, i) => `<b id=${i}>`).join("");
    expect(() => parse(`<p>${open}${"<p>x".repeat(30_000)}`)).toThrow(/1,000,000 nodes/);
  });

  test("allows 1,024 attributes on a tag, but not more, nor endless copies of them", () => {
    const tag = (count: number) => `<b ${Array.from({ length: count }, (_, i) => `a${i}`).join(" ")}>`;
    expect(parse(tag(1024)).elements.at(-1)!.attrs).toHaveLength(1024);
    expect(() => parse(tag(100_000))).toThrow(/1,024 attributes/);
    expect(() => parse(`<p>${tag(1000)}${"<p>x".repeat(6000)}`)).toThrow(/5,000,000 attributes/);
  });
});
