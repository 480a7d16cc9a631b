import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { BoundedMap } from "../../../host-shared/base/bounded-map.ts";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { withoutFragment } from "../../../host-shared/base/web-url.ts";
import type { TransportRequest, TransportResponse } from "../../../host-shared/net/http/transport.ts";
import { networkError } from "./connector.ts";
import { ACCEPT_ENCODING, decompress } from "./decompress.ts";

export const MAX_HEADER_BYTES = 64 * 1024;

/** Repeats of these are not lists, so the first stands. */
const SINGLE = ["location", "content-length", "refresh"];

/**
 * A server that writes an answer in pieces without TCP_NODELAY, as Python's do, waits about 40 ms for our delayed ACK,
 * but only on a reused connection. A nearby origin that shows that gap gets a new connection for each request.
 */
const stalling = new BoundedMap<true>(256);
const isDelayedAck = (ms: number): boolean => ms > 35 && ms < 80;

/** Sends one request. Resolves at the response's headers. */
export function exchange(dispatcher: Dispatcher, request: TransportRequest): Promise<TransportResponse> {
  const { url, method, signal } = request;
  return new Promise((resolve, reject) => {
    let controller: Dispatcher.DispatchController | undefined;
    let failed: Error | undefined;
    let firstByteAt = 0;
    let isEnded = false;
    const body = new Readable({ highWaterMark: 1024 * 1024, read: () => controller?.resume() });
    const fail = (error: Error): void => {
      failed ??= error;
      reject(failed);
      body.destroy(failed);
    };
    const abort = (): void => fail(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener("abort", abort);
    body.on("error", () => {});
    body.on("close", () => {
      signal.removeEventListener("abort", abort);
      // Does nothing once the response is complete, so the connection is kept.
      controller?.abort(failed ?? DISCARDED);
    });

    const headers = { ...request.headers, "accept-encoding": ACCEPT_ENCODING };
    const query = withoutFragment(url.href).slice(url.origin.length + url.pathname.length);
    const path = (request.path ?? url.pathname) + query;
    dispatcher.dispatch(
      {
        origin: url.origin,
        path,
        method,
        headers,
        body: request.body,
        upgrade: request.upgrade && "websocket",
        idempotent: false,
        reset: stalling.get(url.origin),
      },
      {
        onRequestStart(started) {
          controller = started;
          if (failed) started.abort(failed);
          else request.onSend();
        },
        onRequestUpgrade(_, status, { "set-cookie": setCookies = [], ...received }, socket) {
          controller = undefined;
          body.destroy();
          const headers = Object.fromEntries(Object.entries(received).map(([name, value]) => [name, String(value)]));
          resolve({ status, headers, setCookies: [setCookies].flat(), body, socket, discard: () => {} });
        },
        onResponseStarted() {
          firstByteAt = performance.now();
        },
        onResponseStart(_, status, { "set-cookie": setCookies = [], ...received }) {
          if (status < 200) return;
          const joined = Object.entries(received).map(([name, values = []]) => {
            return [
              name,
              [values]
                .flat()
                .slice(0, SINGLE.includes(name) ? 1 : undefined)
                .join(", "),
            ];
          });
          const headers: Record<string, string> = Object.fromEntries(joined);
          // RFC 9112 ends these at their headers, where undici waits for the body that a Content-Length names.
          isEnded = (status === 204 || status === 304) && Number(headers["content-length"]) > 0;
          if (isEnded) body.push(null);
          resolve({
            status,
            headers,
            setCookies: [setCookies].flat(),
            body: decoded(body, headers["content-encoding"], url),
            // A redirect's short body has usually arrived by then.
            discard: () => void setImmediate(() => body.destroy()),
          });
        },
        onResponseData(flow, chunk) {
          if (!isEnded && !body.push(chunk)) flow.pause();
        },
        onResponseEnd() {
          controller = undefined;
          const isNearby = request.named && url.protocol === "http:";
          if (isNearby && isDelayedAck(performance.now() - firstByteAt)) stalling.set(url.origin, true);
          body.push(null);
        },
        onResponseError(_, error) {
          if (!isEnded) fail(explained(error, url));
        },
      },
    );
  });
}

const DISCARDED = failure("cancelled");

async function* decoded(body: Readable, contentEncoding: string | undefined, url: URL): AsyncGenerator<Bytes> {
  try {
    yield* decompress(body, contentEncoding);
  } catch (error) {
    throw error instanceof CounterfoilError ? error : networkError(url, "encoding", error as NodeJS.ErrnoException);
  } finally {
    body.destroy();
  }
}

function explained(error: NodeJS.ErrnoException, url: URL): Error {
  if (error instanceof CounterfoilError) return error;
  if (error.code === "UND_ERR_HEADERS_OVERFLOW")
    return failure("limit_exceeded", { what: "The response's header", limit: MAX_HEADER_BYTES, unit: "bytes" });
  return networkError(url, error.name === "HTTPParserError" ? "malformed" : "closed", error);
}
