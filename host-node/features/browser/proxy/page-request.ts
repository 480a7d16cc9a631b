import type { IncomingMessage } from "node:http";
import { failure } from "../../../../host-shared/base/errors/failure.ts";
import type { Bytes } from "../../../../host-shared/base/values/json.ts";
import { concatBytes } from "../../../../host-shared/net/http/concat-bytes.ts";
import { isWiresOwnHeader } from "../../../../host-shared/net/http/headers.ts";

const MAX_BODY_BYTES = 60_000_000;
const SIGNED_BYTES = 2000;
/** These describe the browser, whose place the wire takes. */
const BROWSERS_OWN = /^(?:user-agent|sec-ch-.*|priority|upgrade-insecure-requests|sec-websocket-extensions)$/;
const RESOURCE_DESTINATION = /^(?:script|style|image|font|audio|video|track|manifest|\w*worker)$/;

/** A request as the browser made it, with real secrets. It must not be recorded. */
export type PageRequest = {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: Bytes;
  /** The cookies that the browser would send, each as `name=value`. */
  cookies: string[];
  /** A `resource` is a script, a style or the like, and `data` is what a script asks for. */
  kind: "document" | "resource" | "data";
};

export async function readPageRequest(url: URL, message: IncomingMessage): Promise<PageRequest> {
  const { method = "GET", headers: all } = message;
  const chunks: Bytes[] = [];
  let size = 0;
  for await (const chunk of all.upgrade ? [] : message) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES)
      throw failure("limit_exceeded", { what: "The request", limit: MAX_BODY_BYTES, unit: "bytes" });
    chunks.push(chunk);
  }
  const kept = Object.entries(all).filter(([name]) => !isWiresOwnHeader(name) && !BROWSERS_OWN.test(name));
  return {
    method,
    url,
    headers: Object.fromEntries(kept.map(([name, value]) => [name, String(value)])),
    body: size > 0 ? concatBytes(chunks) : undefined,
    cookies: all.cookie?.split("; ") ?? [],
    kind: kindOf(message),
  };
}

/** Only a secure origin is told what a request is for. For any other, it follows from what the browser accepts. */
function kindOf({ headers }: IncomingMessage): PageRequest["kind"] {
  const mode = headers["sec-fetch-mode"];
  const navigates = mode ? mode === "navigate" : headers["upgrade-insecure-requests"] !== undefined;
  if (navigates && !headers["sec-purpose"]) return "document";
  const isResource = mode
    ? RESOURCE_DESTINATION.test(String(headers["sec-fetch-dest"]))
    : /^(?:image\/|text\/css)/.test(headers.accept ?? "");
  return isResource ? "resource" : "data";
}

/** What stays the same each time that a page polls: all but its numbers. */
export function signatureOf({ method, url, body }: PageRequest): string {
  const start = Buffer.from(body?.subarray(0, SIGNED_BYTES) ?? []).toString("latin1");
  const rest = `${url.pathname}${url.search} ${start}`.replace(/WebKitFormBoundary\w+/g, "");
  return `${method} ${url.origin}${rest.replace(/[\da-f.-]*\d[\da-f.-]*/gi, "0")}`;
}
