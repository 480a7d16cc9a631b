import type { Socket } from "node:net";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeMessage, readMessages } from "./messages.ts";

function reader(limit: number) {
  const socket = new PassThrough().on("error", () => {});
  const messages: unknown[] = [];
  readMessages(
    socket as unknown as Socket,
    () => limit,
    (message) => messages.push(message),
  );
  return { socket, messages };
}

test("messages survive any frame budget and any cutting of the stream", () => {
  const messages = fc.array(fc.record({ text: fc.string({ unit: "binary", maxLength: 60 }) }), { maxLength: 8 });
  fc.assert(
    fc.property(messages, fc.integer({ min: 1, max: 90 }), fc.integer({ min: 1, max: 200 }), (sent, budget, cut) => {
      const bytes = Buffer.concat(sent.map((message) => encodeMessage(message, budget)));
      for (let at = 0; at < bytes.length; at += 4 + (bytes.readUInt32BE(at) % 2 ** 31)) {
        expect(bytes.readUInt32BE(at) % 2 ** 31).toBeLessThanOrEqual(budget);
      }
      const { socket, messages } = reader(1000);
      for (let at = 0; at < bytes.length; at += cut) socket.emit("data", bytes.subarray(at, at + cut));
      expect(messages).toEqual(sent);
    }),
  );
});

test.each([
  ["a length over the limit, before its body comes", Buffer.from([0, 0, 1, 0])],
  ["frames that add up to more than the limit", encodeMessage({ text: "x".repeat(200) }, 10)],
  ["an empty frame", Buffer.alloc(4)],
  ["a body that is not JSON", Buffer.from([0, 0, 0, 1, 0x7b])],
])("%s ends the connection", (_, bytes) => {
  const { socket, messages } = reader(100);
  socket.emit("data", bytes);
  expect([socket.destroyed, messages]).toEqual([true, []]);
});
