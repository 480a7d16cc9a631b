// A response that is not HTML.

import { lowerCase } from "../../base/text/unicode.ts";
import { URL } from "../../base/text/url.ts";
import { fromUtf8 } from "../../base/values/json.ts";
import { decode } from "../../net/http/decode.ts";
import { type PageResponse, PDF_LIMITS } from "../../net/http/pdf-text.ts";
import type { Snapshot } from "../contract/snapshot.ts";
import { checkSize } from "./limits.ts";

const isTextual = (type: string): boolean =>
  /^text\/|[/+](?:json|xml|yaml|csv)$|^application\/(?:x-)?(?:ndjson|jsonl|javascript|toml|sql|sh|yaml)$/.test(type);

/** Types that servers give to files that they do not know. Windows gives Excel's to CSV. */
const VAGUE = ["text/plain", "application/octet-stream", "binary/octet-stream", "application/vnd.ms-excel"];
const BY_EXTENSION = new Map([
  ["csv", "text/csv"],
  ["tsv", "text/tab-separated-values"],
  ["json", "application/json"],
  ["md", "text/markdown"],
]);

const PDF_PROBLEMS = {
  encrypted: "This PDF is encrypted, and needs a password.",
  damaged: "This PDF is damaged.",
  limit: `This PDF is beyond the limits of ${PDF_LIMITS.pages} pages, ${PDF_LIMITS.characters} characters, ${PDF_LIMITS.seconds} seconds or ${PDF_LIMITS.megabytes} MB of memory.`,
};

/** A file's name, type and text, and what is to be said of any part that cannot be read. */
export function fileOf(response: PageResponse, declared: string): Pick<Snapshot, "file" | "notices"> {
  const { url, headers, body, pdf } = response;
  const offered = /filename\s*=\s*(?:"([^"]*)"|([^;]+))/i.exec(headers["content-disposition"] ?? "");
  const name = offered?.[1] ?? offered?.[2] ?? URL.parse(url)?.pathname.split("/").at(-1) ?? "";
  if (pdf) {
    const text = fromUtf8(body);
    const missing = missingFromPdf(text, pdf);
    const file = { name, type: "application/pdf", ...(text.trim() !== "" && { text }) };
    return { file, notices: missing.length > 0 ? [[...missing, ...howToDownload(response, name)].join(" ")] : [] };
  }
  const extension = lowerCase(/\.(\w+)$/.exec(name)?.[1] ?? "");
  const type = (VAGUE.includes(declared) && BY_EXTENSION.get(extension)) || declared;
  if (!isTextual(type)) {
    const notice = `This is a file of type ${type}, ${body.length} bytes. It cannot be read here.`;
    return { file: { name, type }, notices: [[notice, ...howToDownload(response, name)].join(" ")] };
  }
  checkSize(body.length);
  return { file: { name, type, text: decode(response, false).text }, notices: [] };
}

function missingFromPdf(text: string, { pageCount, pagesRead, problem }: NonNullable<PageResponse["pdf"]>): string[] {
  const blank = text.split("\f", pagesRead).flatMap((page, index) => (page.trim() === "" ? index + 1 : []));
  const listed = blank.slice(0, 20).join(", ") + (blank.length > 20 ? ` and ${blank.length - 20} more` : "");
  const which = blank.length === pageCount ? "This PDF has no text" : `These pages have no text: ${listed}`;
  return [
    ...(problem ? [PDF_PROBLEMS[problem]] : []),
    ...(pagesRead < pageCount ? [`Only ${pagesRead} of its ${pageCount} pages were read.`] : []),
    ...(blank.length > 0 ? [`${which}. A scan holds only pictures.`] : []),
  ];
}

function howToDownload({ url, method, acted }: PageResponse, name: string): string[] {
  if (!url.startsWith("http")) return [];
  // The site chose the name, so only its plainest characters are repeated.
  const file =
    name
      .replace(/[^\w.-]+/g, "_")
      .slice(-60)
      .replace(/^[.-]+/, "") || "download";
  if (method !== "GET" || acted)
    return [
      `It answered a submission. To save it, go back and submit again with {"do":"download","ref":BUTTON,"file":"${file}"}.`,
    ];
  return [`To save it, call web_act with this state and "actions":[{"do":"download","file":"${file}"}].`];
}
