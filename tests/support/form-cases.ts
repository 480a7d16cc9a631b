import { readFileSync } from "node:fs";
import type { WebRequest } from "../../host-shared/net/http/http.ts";
import type { Page } from "../../host-shared/web/contract/page.ts";
import { activate, linkRequest, pressEnter, staysOnPage } from "../../host-shared/web/static/forms/index.ts";
import { read, sourceOf, staticPageOf } from "./read-page.ts";

type CaseAction = { do: string; name: string; value?: string; options?: string[] };

/** A page, actions on it, and the request that Chromium then sent with scripts off. Bodies are read as Latin-1. */
export type FormCase = {
  id: string;
  contentType: string;
  html?: string;
  htmlBase64?: string;
  actions: CaseAction[];
  expect: Record<string, string> | null;
};

/** Our own cases in which the request is knowingly not Chromium's. */
export const DEPARTURES: Record<string, string> = {
  "pattern-backreference-blocks": "a backreference cannot be matched in bounded time, so the server judges it",
  "url-space-in-host": "the URL standard allows no space in a host",
  "invalid-base-is-ignored": "by the standard, the page's own address stands in for a base that does not parse",
  "accept-charset-replacement": "the bytes are UTF-8, and _charset_ says so",
  "misnested-formatting-moves-control": "a control keeps its form when the parser moves it",
};

export const CASE_PATH = "/case/page?x=1";
const ORIGIN = "http://127.0.0.1:8000";

export const readCases = (path: string): FormCase[] =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const bytesOf = ({ html, htmlBase64 }: Pick<FormCase, "html" | "htmlBase64">) =>
  html === undefined ? Buffer.from(htmlBase64!, "base64") : Buffer.from(html);

export function pageOf(html: string | Buffer, contentType = "text/html; charset=utf-8"): Page {
  const [headers, body] = [{ "content-type": contentType }, new Uint8Array(Buffer.from(html))];
  return read(body, { url: ORIGIN + CASE_PATH, headers });
}

type Sent = { method: string; url: string; headers: Record<string, any>; body?: Uint8Array };

/** A request in the form in which the cases hold it. `url` is the path and query. */
export function asRecorded({ method, url, headers, body }: Sent, origin: string) {
  const boundary = headers["content-type"]?.match(/boundary=(.+)/)?.[1];
  const mask = (text: string) =>
    (boundary ? text.replaceAll(boundary, "BOUNDARY") : text).replaceAll(origin, "{origin}");
  const fields = {
    method,
    url,
    contentType: headers["content-type"],
    body: body && Buffer.from(body).toString("latin1"),
    referer: headers.referer,
    origin: headers.origin,
  };
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, text]) => (text === undefined ? [] : [[name, mask(text)]])),
  );
}

export async function act(page: Page, action: CaseAction): Promise<WebRequest | undefined> {
  const source = sourceOf(page, page.units.find(({ name, role }) => name === action.name && role !== "text")!);
  const { element, controls } = source;
  if (action.do === "follow") {
    const request = linkRequest(source, staticPageOf(page).referrerPolicy);
    return staysOnPage(request.url, page.url) ? undefined : request;
  }
  if (action.do === "fill") controls.fill(element, action.value!);
  else if (action.do === "select") controls.select(element, action.options!);
  else if (action.do.endsWith("check")) controls.setChecked(element, action.do === "check");
  else {
    const context = { seed: "seed", referrerPolicy: staticPageOf(page).referrerPolicy };
    const outcome = await (action.do === "press" ? pressEnter : activate)(source, context);
    return "request" in outcome ? outcome.request : undefined;
  }
  return undefined;
}

/** Runs a case on the forms module alone, with no network. */
export async function requestFor(formCase: FormCase) {
  const page = pageOf(bytesOf(formCase), formCase.contentType);
  let request: WebRequest | undefined;
  try {
    for (const action of formCase.actions) request = await act(page, action);
  } catch (error: any) {
    if (error.code !== "invalid_form" && error.code !== "unsupported") throw error;
  }
  return request ? asRecorded({ ...request, url: request.url.slice(ORIGIN.length).split("#")[0]! }, ORIGIN) : null;
}
