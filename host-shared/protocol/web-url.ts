import { failure } from "../errors/failure.ts";

/** A web address as people type it. Without a scheme it is https, or http for `localhost` and for an IP address. */
export function parseWebUrl(typed: string, path: string = "url"): URL {
  const text = String(typed).trim();
  const hasScheme = /^[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const isLocal = /^(?:(?:[\w-]+\.)*localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:.]+\])(?:[:/?#]|$)/i.test(text);
  const address = hasScheme ? text : `${isLocal ? "http" : "https"}://${text}`;
  const url = !text.startsWith("/") && URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw failure("invalid_input", { path, problem: "must be an http or https address, such as https://example.org/" });
}

export const withoutFragment = (url: string): string => url.replace(/#.*/s, "");
