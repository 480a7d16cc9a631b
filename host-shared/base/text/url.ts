// The one URL parser of the web engine and the wire. Hosts' own parsers disagree, so a verifier could not repeat them.

import { escapePath, parseWebUrlWith } from "../web-url.ts";
import * as bundled from "./generated/url-parser.js";

export const URL: typeof globalThis.URL = bundled.URL;
export type URL = globalThis.URL;
export const URLSearchParams: typeof globalThis.URLSearchParams = bundled.URLSearchParams;
export type URLSearchParams = globalThis.URLSearchParams;

/** An http or https address as an agent or a dApp types it. */
export const parseAddress = (typed: string, path: string = "url"): URL => parseWebUrlWith(URL, typed, path);

/** A reference, such as a link or a redirect, as a browser would request it. Null if it is no URL. */
export function parseReference(reference: string, base: string): URL | null {
  const url = URL.parse(reference, base);
  return url && escapePath(url);
}
