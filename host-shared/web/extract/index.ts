import { URL } from "../../base/text/url.ts";
import type { WebResponse } from "../../net/http/http.ts";
import type { Document } from "../contract/dom.ts";
import type { Page, Zone } from "../contract/page.ts";
import { decode, decodeAs, lateEncodingOf, mediaTypeOf } from "../static/decode.ts";
import type { Controls } from "../static/forms/controls.ts";
import { createControls } from "../static/forms/index.ts";
import { checkFrameDepth, checkSize, ParseBudget } from "../static/limits.ts";
import { parseDocument } from "../static/parse.ts";
import { UnitExtractor } from "./extractor.ts";
import { metaContents, referrerPolicyOf, refreshOf, seemsToNeedScripts, titleOf } from "./metadata.ts";
import { DocumentMetrics } from "./metrics.ts";
import { isTextual, unitsOfText } from "./plain.ts";
import { livePage } from "./reread.ts";
import { finish } from "./shapes.ts";
import { clipText, SHORT_NAME, tidy } from "./text.ts";
import { UnitNode, unitsOf } from "./unit-node.ts";

const NEEDS_SCRIPTS = "This page seems to need scripts, which are not run. Controls marked inert do nothing here.";

/** Turns a response into units. The same bytes give the same page on every host. Fails only with `limit_exceeded`. */
export function readPage(response: WebResponse): Page {
  const type = mediaTypeOf(response);
  return type === "text/html" || type === "application/xhtml+xml" ? readHtml(response, type) : readFile(response, type);
}

function readHtml(response: WebResponse, type: string): Page {
  const { url, status, headers } = response;
  const allowance = new ParseBudget();
  const allControls: Controls[] = [];
  const isAnswer = response.method !== "GET" || status >= 400;

  function readDocument(document: Document, zone: Zone, depth: number): UnitNode[] {
    const controls = createControls(document);
    allControls.push(controls);
    const reader = new UnitExtractor(new DocumentMetrics(document, controls), isAnswer, zone, (html, frameZone) => {
      checkFrameDepth(depth + 1);
      const frame = parseDocument(html, url, "utf-8", { baseUrl: document.baseUrl, allowance });
      return readDocument(frame, frameZone, depth + 1);
    });
    return reader.contentOf(document.root);
  }

  const document = parseResponse(response, type, allowance);
  const page = new UnitNode("page", titleOf(document), "content");
  const refreshes = [headers.refresh ?? "", ...metaContents(document, "http-equiv", "refresh")];
  const refresh = refreshOf(refreshes, url, document.baseUrl);
  page.children = refreshLink(refresh, url).concat(readDocument(document, "content", 0));
  page.source = { element: document.root, document, controls: allControls[0] as Controls };
  const units = unitsOf(finish(page));
  const notices = seemsToNeedScripts(document, units) ? [NEEDS_SCRIPTS] : [];
  const policies = [...(headers["referrer-policy"] ?? "").split(","), ...metaContents(document, "name", "referrer")];
  return livePage({ url, status, units, notices, refresh, referrerPolicy: referrerPolicyOf(policies) }, allControls);
}

/** Only a prompt refresh is followed, so the agent is offered where any would lead. */
function refreshLink(refresh: Page["refresh"], url: string): UnitNode[] {
  if (!refresh || refresh.url === url || !/^https?:/.test(refresh.url)) return [];
  const link = new UnitNode("link", clipText(refresh.url, SHORT_NAME), "main");
  link.kind = "refresh";
  link.destination = refresh.url;
  link.actions = ["follow"];
  return [link];
}

function parseResponse(response: WebResponse, type: string, allowance: ParseBudget): Document {
  const { url, body } = response;
  checkSize(body.length);
  const { text, encoding, isDeclared } = decode(response, type === "text/html");
  if (type !== "text/html") {
    return parseDocument(closeEmptyTags(text), url, isDeclared ? encoding : "utf-8", { baseUrl: url, allowance });
  }
  const document = parseDocument(text, url, encoding, { baseUrl: url, allowance });
  const late = isDeclared ? undefined : lateEncodingOf(document);
  if (!late || late === encoding) return document;
  const again = decodeAs(body, late);
  return again === text ? { ...document, encoding: late } : parseDocument(again, url, late);
}

/** In XHTML `<script/>` is complete, where to an HTML parser it would swallow the rest of the page. */
const closeEmptyTags = (xhtml: string): string =>
  xhtml.replace(/<(script|style|title|textarea|iframe|select|a|div|span)(\s[^<>]*)?\/>/g, "<$1$2></$1>");

function readFile(response: WebResponse, type: string): Page {
  const { url, status, headers, body } = response;
  const page = new UnitNode("page", fileNameOf(response), "content");
  page.actions = ["download"];
  page.destination = url;
  page.kind = type;
  const notices: string[] = [];
  if (isTextual(type)) {
    checkSize(body.length);
    page.children = unitsOfText(decode(response, false).text, type, url);
  } else
    notices.push(
      `This is a file of type ${type}, ${body.length} bytes. It cannot be read here, but can be downloaded.`,
    );
  const refresh = refreshOf([headers.refresh ?? ""], url, url);
  return livePage({ url, status, units: unitsOf(page), notices, refresh }, []);
}

function fileNameOf({ url, headers }: WebResponse): string {
  const offered = /filename\s*=\s*(?:"([^"]*)"|([^;]+))/i.exec(headers["content-disposition"] ?? "");
  const name = offered?.[1] ?? offered?.[2] ?? URL.parse(url)?.pathname.split("/").at(-1) ?? "";
  return clipText(tidy(name)).toWellFormed();
}
