// Answers to the browser. It gets real bodies, and the record gets what is made of them here.

import { createHash } from "node:crypto";
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { Bytes, Hash, Json } from "../../../../host-shared/base/values/json.ts";
import { isShownHeader } from "../../../../host-shared/net/http/headers.ts";
import type { HopResponse } from "../../../../host-shared/net/wire/hop.ts";
import { readRedacted } from "../../../../host-shared/net/wire/read-response.ts";
import type { PageRequest } from "./page-request.ts";

const MAX_SEALED_BYTES = 10_000_000;
const RESOURCE_TYPE = /^(?:image|font|audio|video)\/|css|script|wasm|font-|octet-stream/i;
/** With these a browser would connect, report or ask for a password by itself. */
const WITHHELD = /^(?:alt-svc|nel|report-to|reporting-endpoints|www-authenticate|proxy-.*|upgrade|clear-site-data)$/;
/** The browser answers these by sending the request again, or by offering the proxy's credential. */
const RETRIED = [407, 408, 421];

/** Makes the record of an answer, in the step that takes it. */
export type Seal = (keep: (bytes: Bytes) => Promise<Hash>) => Promise<Json>;

/** Streams an answer to the browser. Documents and data are sealed whole, and anything else by its hash. */
export async function relay(request: PageRequest, answer: HopResponse, response: ServerResponse): Promise<Seal> {
  const { status, headers, redactor } = answer;
  const isResource = request.kind === "resource" || RESOURCE_TYPE.test(headers["content-type"] ?? "");
  const passed = Object.entries(headers).filter(([name]) => isShownHeader(name) && !WITHHELD.test(name));
  response.writeHead(RETRIED.includes(status) ? 400 : status, {
    ...Object.fromEntries(passed),
    ...cachingOf(answer, isResource),
    "set-cookie": answer.setCookies,
  });
  if (isStream(answer)) response.flushHeaders();

  const hash = createHash("sha256");
  const chunks: Bytes[] = [];
  let size = 0;
  async function* observed(): AsyncGenerator<Bytes> {
    for await (const chunk of answer.body) {
      size += chunk.length;
      hash.update(chunk);
      if (!isResource && size <= MAX_SEALED_BYTES) chunks.push(chunk);
      yield chunk;
    }
  }
  const left = new Promise((resolve) => response.once("close", resolve));
  await Promise.race([pipeline(observed, response).catch(() => {}), left]);
  const isCut = !response.writableEnded || undefined;

  if (isResource || size > MAX_SEALED_BYTES) {
    const summary = { url: await redactor.url(answer.url), status, size, sha256: hash.copy().digest("hex"), isCut };
    return async () => summary;
  }
  const { body, ...rest } = await readRedacted({ ...answer, body: replay([...chunks]) });
  return async (keep) => ({ ...rest, body: await keep(body), isCut });
}

async function* replay(chunks: Bytes[]): AsyncGenerator<Bytes> {
  yield* chunks;
}

export const isStream = ({ headers }: HopResponse): boolean =>
  /^(?:text\/event-stream|multipart\/x-mixed-replace|audio\/|video\/)/i.test(headers["content-type"] ?? "");

/** Documents and data are fetched each time, so that each is in the record. Resources stay in the browser's cache. */
function cachingOf({ status, headers }: HopResponse, isResource: boolean): Record<string, string> {
  if (!isResource) return { "cache-control": "no-store" };
  const isSilent = status === 200 && !headers["cache-control"] && !headers.expires;
  return isSilent ? { "cache-control": "max-age=300" } : {};
}

/** Ends a request with no answer. A frame stays as it was, and a script gets a network error. */
export function refuse(kind: PageRequest["kind"], response: ServerResponse): void {
  if (response.headersSent) response.destroy();
  else if (kind === "document") response.writeHead(204, { "cache-control": "no-store" }).end();
  // The browser would take a closed connection for a stale one, and send again. It gives up on two lengths.
  else response.socket?.end("HTTP/1.1 502 Not Sent\r\nContent-Length: 0\r\nContent-Length: 1\r\n\r\n");
}
