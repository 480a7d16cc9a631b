// Units for files that are not HTML.

import { lowerCase } from "../../base/text/unicode.ts";
import { URL } from "../../base/text/url.ts";
import { readFeed } from "./plain-feed.ts";
import { readJson } from "./plain-json.ts";
import { readLines } from "./plain-lines.ts";
import { readMarkdown } from "./plain-markdown.ts";
import { readPages } from "./plain-pages.ts";
import { readSheet } from "./plain-sheet.ts";
import type { UnitNode } from "./unit-node.ts";

/** A text that is not what its type says is read as lines. */
export function unitsOfText(raw: string, type: string, url: string): UnitNode[] {
  const text = raw.replace(/\r\n?/g, "\n");
  const extension = type === "text/plain" ? lowerCase(/\.(\w+)$/.exec(URL.parse(url)?.pathname ?? "")?.[1] ?? "") : "";
  return readFormat(text, extension || (/[^/+]*$/.exec(type)?.[0] ?? "").replace(/^x-/, ""), url) ?? readLines(text);
}

function readFormat(text: string, format: string, url: string): UnitNode[] | undefined {
  switch (format) {
    case "markdown":
    case "md":
      return readMarkdown(text, url);
    case "tab-separated-values":
    case "tsv":
      return readSheet(text, "\t");
    case "comma-separated-values":
    case "csv":
      return readSheet(text);
    case "json":
    case "jsonl":
    case "ndjson":
      return readJson(text);
    case "atom":
    case "rss":
    case "xml":
      return readFeed(text, url);
    case "pdf":
      return readPages(text);
    default:
      return undefined;
  }
}
