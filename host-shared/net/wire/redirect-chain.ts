import { failure } from "../../base/errors/failure.ts";
import type { WebRequest } from "../http/http.ts";
import { withFetchMetadata } from "./fetch-metadata.ts";
import { type HopContext, type HopRequest, type HopResponse, sendHop } from "./hop.ts";
import { Watchdog } from "./watchdog.ts";
import type { ReviewContext } from "./write-ahead.ts";

const MAX_REDIRECTS = 20;

/** The hop to send next, or what was read from the last. */
type ChainStep<Value> = HopRequest | { value: Value };

/** Sends a request and each redirect that follows from it, within one time limit. `read` consumes the last response. */
export async function followRedirects<Value>(
  context: HopContext,
  request: WebRequest,
  review: ReviewContext,
  read: (response: HopResponse) => Promise<Value>,
): Promise<Value> {
  const watchdog = new Watchdog(context.scope.signal, context.config.get("network.timeoutMs"), request);
  const chain = { ...context, transport: withFetchMetadata(context.transport, request) };
  try {
    let step: ChainStep<Value> = { request };
    for (let redirects = 0; "request" in step; redirects++) {
      step = await sendHop(chain, step, { watchdog, review }, async (response): Promise<ChainStep<Value>> => {
        if (!response.next) return { value: await read(response) };
        if (redirects < MAX_REDIRECTS) return response.next;
        throw failure("limit_exceeded", { what: "The chain of redirects", limit: MAX_REDIRECTS });
      });
    }
    return step.value;
  } finally {
    watchdog.stop();
  }
}
