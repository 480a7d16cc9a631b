import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAddress } from "../../base/text/url.ts";
import type { Document } from "./dom.ts";
import { resolveHref, resolveUrl } from "./resolve-url.ts";

const pageAt = (baseUrl: string) => ({ baseUrl, encoding: "utf-8" }) as Document;

test.each([
  ["/quote/^GSPC", "https://a.example/quote/%5EGSPC"],
  ["/a|b?c|d", "https://a.example/a%7Cb?c|d"],
  ["http://Click here", undefined],
  ["http://xn--a.example/", undefined],
  ["http://Bücher.example", "http://xn--bcher-kva.example/"],
  ["http://e\u0301.example", "http://xn--9ca.example/"],
  ["http://0x7f.1/", "http://127.0.0.1/"],
  [`http://${"é".repeat(600)}/`, undefined],
])("link %# resolves alike on every host", (reference, href) => {
  expect(resolveHref(reference, pageAt("https://a.example/"))).toBe(href);
});

test("a typed address is escaped as a link is", () => {
  expect(parseAddress("a.example/^|").href).toBe("https://a.example/%5E%7C");
});

test("the short cut for plain links gives what the parser gives", () => {
  const pieces = [
    ..."/.?#:@%\\'|^ aZ1_-~[]é",
    "//",
    "..",
    "%2e",
    "%2E",
    "http:",
    "https://",
    "//h/",
    "h.example",
    ":80/",
  ];
  const reference = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(""));
  const bases = [
    "http://u:p@a.example/b/c?d#e",
    "https://a.example:8/",
    "about:blank",
    "file:///C:/a",
    "httpx:a",
    "httpx://a/b",
  ];
  const agrees = (text: string, page: Document) => resolveHref(text, page) === resolveUrl(text, page)?.href;
  fc.assert(fc.property(reference, fc.constantFrom(...bases.map(pageAt)), agrees), { numRuns: 10_000 });
});
