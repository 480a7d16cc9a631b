import { Readable } from "node:stream";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { percentDecoded } from "../../../../host-shared/base/values/percent-decoded.ts";
import { markNumbers, unmarkNumbers } from "../../../toolkit/json-rpc/exact-numbers.ts";
import { boundedLines } from "../../../toolkit/json-rpc/lines.ts";
import type { Launch } from "../registry/registration.ts";
import { type Channel, MAX_MESSAGE, TOO_LONG, type Watcher } from "./channel.ts";

const PATIENCE_MS = 1000;

export function httpChannel({ url = "", headers: given }: Launch, watcher: Watcher): Channel {
  const address = new URL(url);
  const headers = new Headers(given);
  if (address.username || address.password) {
    const credentials = percentDecoded(`${address.username}:${address.password}`);
    headers.set("authorization", `Basic ${Buffer.from(credentials).toString("base64")}`);
    [address.username, address.password] = ["", ""];
  }
  const transport = new StreamableHTTPClientTransport(address, {
    requestInit: { headers },
    fetch: (target, init) => exactFetch(target, init, watcher),
  });
  return {
    transport,
    stderr: () => "",
    async close(isGently) {
      const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS).unref());
      if (isGently) await Promise.race([transport.terminateSession().catch(() => {}), patience]);
      await transport.close();
    },
  };
}

/** Keeps numbers exact both ways, and bounds what comes back. A redirect would take the credentials elsewhere. */
async function exactFetch(target: string | URL, init: RequestInit = {}, watcher: Watcher): Promise<Response> {
  const body = typeof init.body === "string" ? unmarkNumbers(init.body) : init.body;
  const response = await fetch(target, { ...init, body, redirect: "manual" });
  if (!response.ok || !response.body || response.status === 202) return response;
  const isStream = response.headers.get("content-type")?.includes("text/event-stream");
  const { meter, end } = watcher;

  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
        meter.count(0, chunk.length);
        yield Buffer.from(chunk);
      }
    } catch {
      // The SDK would leave a call waiting on a stream that has broken. It opens the idle one again by itself.
      if (init.method === "POST" && !init.signal?.aborted) end("closed the connection");
    }
    yield Buffer.from("\n");
  }
  const lines = Readable.from(chunks()).pipe(boundedLines(MAX_MESSAGE, () => end(TOO_LONG)));
  const marked = lines.map((line: Buffer) => {
    const text = String(line);
    const isData = text.startsWith("data:");
    if (isData) meter.count(1, 0);
    return isStream && !isData ? line : Buffer.from(markNumbers(text));
  });
  return new Response(Readable.toWeb(marked) as ReadableStream, response);
}
