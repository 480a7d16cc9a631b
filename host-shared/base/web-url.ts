import { failure } from "./errors/failure.ts";

/** A web address as people type it. Without a scheme it is https, or http for `localhost` and for an IP address. */
export function parseWebUrlWith(Parser: typeof URL, typed: string, path: string): URL {
  const text = String(typed).trim();
  const hasScheme = /^[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const isLocal = /^(?:(?:[\w-]+\.)*localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:.]+\])(?:[:/?#]|$)/i.test(text);
  const address = hasScheme ? text : `${isLocal ? "http" : "https"}://${text}`;
  const url = !text.startsWith("/") && Parser.canParse(address) ? new Parser(address) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return escapePath(url);
  throw failure("invalid_input", { path, problem: "must be an http or https address, such as https://example.org/" });
}

/**
 * For the places that an operator names, which are stored as text and never parsed by a verifier. The host's parser
 * does for those, and keeps the bundled one (web/url.ts) out of start-up. If the two differ, nothing is allowed.
 */
export const parseWebUrl = (typed: string, path: string = "url"): URL => parseWebUrlWith(URL, typed, path);

/** Browsers escape these two in a path, where the standard and versions of Node do not all. */
export function escapePath(url: URL): URL {
  if (/[|^]/.test(url.pathname)) url.pathname = url.pathname.replace(/[|^]/g, encodeURIComponent);
  return url;
}

export const withoutFragment = (url: string): string => url.replace(/#.*/s, "");
