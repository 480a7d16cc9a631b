import { expect, test } from "vitest";
import { encodeFrames } from "../../../host-shared/base/frames.ts";
import { encodeJson } from "../../../host-shared/base/values/json.ts";
import { memoryVault } from "../../../tests/support/memory-vault.ts";
import { testServer } from "../../../tests/support/test-server.ts";
import { owedBy } from "./set-aside.ts";

const actor = { role: "agent", name: "buyer" } as const;

test.each(["system.dispatched", "system.reserve"])(
  "damage to any one byte of %s leaves its key reserved",
  async (action) => {
    const [vault, { origin }] = [await memoryVault(), await testServer(() => "ok")];
    await vault.allow(origin, { submit: true });
    await vault.run("network.request", { url: origin, method: "POST" }, { actor, idempotencyKey: "order 1" });
    const run = { action: "network.request", digest: "a".repeat(64), idempotencyKey: "order 1" };
    await vault.run("system.reserve", { actor, run, operation: 1, summary: "POST" }).catch(() => {});
    let frame = new Uint8Array();
    for await (const entry of vault.log())
      if (entry.receipt.intent === action) frame = encodeFrames([encodeJson(entry)]);
    expect(frame.length).toBeGreaterThan(1000);

    const reservation = { actor, run: { digest: expect.stringMatching(/^[0-9a-f]{64}$/), idempotencyKey: "order 1" } };
    for (let at = 0; at < frame.length; at++) {
      const bytes = frame.slice();
      bytes[at]! ^= 1 << (at % 8);
      const log = { size: bytes.length, read: async (from, length) => bytes.slice(from, from + length) };
      const payloads = (await owedBy(log, { offset: 0, sequence: 9 })).map((step: any) => step.payload);
      const isReserved = payloads.some((payload) =>
        expect.objectContaining({ actor, run: expect.objectContaining(reservation.run) }).asymmetricMatch(payload),
      );
      expect(isReserved, `byte ${at}`).toBe(true);
    }
  },
);
