// The Fetch standard's HTTP-redirect fetch (§4.4).

import { failure } from "../../base/errors/failure.ts";
import { parseReference, URL } from "../../base/text/url.ts";
import type { WebRequest } from "./http.ts";
import { referrerHeaders } from "./referrer.ts";
import type { TransportResponse } from "./transport.ts";

const BODY_HEADERS = ["content-language", "content-location", "content-type", "origin"];
/** Fetch would send a caller's other headers to another origin too, but one such as `x-api-key` is a credential. */
const HARMLESS_HEADER = /^(?:accept|accept-language|content-.*|origin|range|user-agent)$/;

/** Where a response redirects to, if it does. */
export function locationOf({ status, headers: { location } }: TransportResponse, url: URL): URL | undefined {
  if (location === undefined || ![301, 302, 303, 307, 308].includes(status)) return undefined;
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const target = parseReference(escaped, url.href);
  if (!target) throw failure("network_error", { origin: url.origin, problem: "redirect" });
  if (!target.href.includes("#")) target.hash = url.hash;
  target.username = target.password = "";
  return target;
}

/** The request that follows. It has no credentials, since each hop is given those of its own origin. */
export function redirected(
  request: WebRequest,
  { status, headers: answered }: TransportResponse,
  url: string,
): WebRequest {
  const becomesGet = status === 303 ? request.method !== "HEAD" : status <= 302 && request.method === "POST";
  const method = becomesGet ? "GET" : request.method;
  const redirectedBy = new URL(request.url).origin;
  const staysHome = new URL(url).origin === redirectedBy;

  const { referer: from, ...others } = request.headers;
  const headers = Object.fromEntries(
    Object.entries(others).filter(([name]) => staysHome || HARMLESS_HEADER.test(name)),
  );
  if (becomesGet) for (const name of BODY_HEADERS) delete headers[name];
  if (headers.origin && !staysHome) headers.origin = "null";
  const policy = answered["referrer-policy"];
  const { referer } = from && URL.canParse(from) ? referrerHeaders({ from, to: url, method, policy }) : {};
  if (referer) headers.referer = referer;

  const content = becomesGet || request.form?.enctype === "query" ? {} : { body: request.body, form: request.form };
  return { method, url, headers, ...content, from: request.from, redirectedBy };
}
