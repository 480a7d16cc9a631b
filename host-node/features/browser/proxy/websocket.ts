// A WebSocket is opened under the origin policy. What comes in is a read, and each message that goes out is a change.

import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { maskPlaceholders } from "../../../../host-shared/base/values/placeholder.ts";
import { printable } from "../../../../host-shared/base/values/printable.ts";
import type { HopResponse } from "../../../../host-shared/net/wire/hop.ts";
import { writeAhead } from "../../../../host-shared/net/wire/write-ahead.ts";
import type { Change, Dispatched } from "../../../../host-shared/runtime/pipeline/service.ts";
import { concealRequest, refuseStraySecrets } from "./conceal.ts";
import { outgoingOf } from "./frames.ts";
import type { PageRequest } from "./page-request.ts";
import type { RequestQueue } from "./queue.ts";
import type { Sender } from "./sender.ts";

/** Resolves once either side has closed. */
export async function carryWebSocket(
  request: PageRequest,
  browser: Socket,
  queue: RequestQueue,
  sender: Sender,
): Promise<void> {
  const opening = queue.add(request);
  opening.cause = undefined;
  browser.on("close", () => opening.gone.abort());
  let server: Duplex | undefined;
  try {
    await queue.inStep(opening, (step) =>
      sender.send(opening, step, { upgrade: true }, async (answer) => {
        server = answer.socket as Duplex | undefined;
        if (server) join(answer, server, browser);
        const summary = { url: await answer.redactor.url(answer.url), status: answer.status };
        return async () => summary;
      }),
    );
  } finally {
    queue.remove(opening);
  }
  if (!server) return;
  for await (const { raw, payload } of outgoingOf(browser)) {
    const message = payload && { ...request, method: "SEND", headers: {}, body: new Uint8Array(payload) };
    if (!message || (await writeMessageAhead(message, browser, queue, sender))) server.write(raw);
  }
}

function join({ headers }: HopResponse, server: Duplex, browser: Socket): void {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  browser.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`, "latin1");
  server.on("error", () => browser.destroy()).pipe(browser);
  if (browser.destroyed) server.destroy();
  else browser.on("close", () => server.destroy());
}

/** Resolves to whether the message may go. No one is asked about a single message, so it takes a standing grant. */
async function writeMessageAhead(
  message: PageRequest,
  browser: Socket,
  queue: RequestQueue,
  sender: Sender,
): Promise<boolean> {
  const exchange = queue.add(message);
  const leave = (): void => exchange.gone.abort();
  browser.on("close", leave);
  try {
    return await queue.inStep(exchange, async (step) => {
      const { wire } = step;
      const { origin } = message.url;
      await refuseStraySecrets(message, wire);
      const { request } = await concealRequest(message, wire);
      const permits = wire.scope.permits(message.url);
      if (!permits.submit) {
        const remedy = `The operator can allow that: counterfoil allow ${origin} --submit`;
        step.note(`a message on the WebSocket ${printable(maskPlaceholders(request.url))} was not sent. ${remedy}`);
        return false;
      }
      const dispatch = (change: Change): Promise<Dispatched> => sender.dispatch(exchange, step, change);
      const context = { caller: wire.caller, scope: { keep: wire.scope.keep, dispatch } };
      const decision = { permits, mayRead: true, isChange: true, needsWriteAhead: true };
      await writeAhead(context, { request, origin, review: { changes: [] } }, decision);
      return true;
    });
  } finally {
    browser.off("close", leave);
    queue.remove(exchange);
  }
}
