import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export type SeenRequest = { method: string; url: string; headers: IncomingMessage["headers"]; body: Buffer };

/** A loopback server that lasts until the test ends. A handler that returns a string answers with that HTML. */
export async function testServer(handle: (request: SeenRequest, response: ServerResponse) => unknown) {
  const requests: SeenRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method!,
      url: incoming.url!,
      headers: incoming.headers,
      body: await buffer(incoming),
    };
    requests.push(request);
    const html = await handle(request, response);
    if (typeof html === "string") response.setHeader("content-type", "text/html; charset=utf-8").end(html);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  onTestFinished(stop);
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, stop };
}
