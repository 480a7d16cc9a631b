import type { Document } from "../dom.ts";
import type { Controls } from "../forms/controls.ts";
import { createControls } from "../forms/index.ts";
import type { WebResponse } from "../http.ts";
import type { Page, Zone } from "../page.ts";
import { URL } from "../url.ts";
import { decode, decodeAs, lateEncodingOf, mediaTypeOf } from "./decode.ts";
import { Draft, unitsOf } from "./draft.ts";
import { Allowance, checkFrameDepth, checkSize } from "./limits.ts";
import { metaContents, referrerPolicyOf, refreshOf, seemsToNeedScripts, titleOf } from "./metadata.ts";
import { parseDocument } from "./parse.ts";
import { isTextual, readText } from "./plain.ts";
import { Reader } from "./reader.ts";
import { livePage } from "./reread.ts";
import { finish } from "./shapes.ts";
import { Survey } from "./survey.ts";
import { clip, SHORT_NAME, tidy } from "./text.ts";

const NEEDS_SCRIPTS = "This page seems to need scripts, which are not run. Controls marked inert do nothing here.";

/** Turns a response into units. The same bytes give the same page on every host. Fails only with `limit_exceeded`. */
export function readPage(response: WebResponse): Page {
  const type = mediaTypeOf(response);
  return type === "text/html" || type === "application/xhtml+xml" ? readHtml(response, type) : readFile(response, type);
}

function readHtml(response: WebResponse, type: string): Page {
  const { url, status, headers } = response;
  const allowance = new Allowance();
  const allControls: Controls[] = [];
  const isAnswer = response.method !== "GET" || status >= 400;

  function readDocument(document: Document, zone: Zone, depth: number): Draft[] {
    const controls = createControls(document);
    allControls.push(controls);
    const reader = new Reader(new Survey(document, controls), isAnswer, zone, (html, frameZone) => {
      checkFrameDepth(depth + 1);
      const frame = parseDocument(html, url, "utf-8", { baseUrl: document.baseUrl, allowance });
      return readDocument(frame, frameZone, depth + 1);
    });
    return reader.contentOf(document.root);
  }

  const document = parseResponse(response, type, allowance);
  const page = new Draft("page", titleOf(document), "content");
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
function refreshLink(refresh: Page["refresh"], url: string): Draft[] {
  if (!refresh || refresh.url === url || !/^https?:/.test(refresh.url)) return [];
  const link = new Draft("link", clip(refresh.url, SHORT_NAME), "main");
  link.kind = "refresh";
  link.destination = refresh.url;
  link.actions = ["follow"];
  return [link];
}

function parseResponse(response: WebResponse, type: string, allowance: Allowance): Document {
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
  const page = new Draft("page", fileNameOf(response), "content");
  page.actions = ["download"];
  page.destination = url;
  page.kind = type;
  const notices: string[] = [];
  if (isTextual(type)) {
    checkSize(body.length);
    page.children = readText(decode(response, false).text, type, url);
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
  return clip(tidy(name)).toWellFormed();
}
