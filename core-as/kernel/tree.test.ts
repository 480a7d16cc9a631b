import fc from "fast-check";
import { expect, test } from "vitest";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import type { Entry } from "../../host-shared/base/values/entry.ts";
import { toHex } from "../../host-shared/base/values/hex.ts";
import { utf8 } from "../../host-shared/base/values/json.ts";
import { Kernel } from "../../host-shared/runtime/kernel/kernel.ts";
import { bareKernel, PUBLIC_KEY } from "../../tests/support/bare-kernel.ts";
import { treeHash } from "../../tests/support/tree-model.ts";

const key = fc.string({ unit: fc.constantFrom("a", "b", "\0", "\u0001", "é", "\uffff", "😀", '"'), maxLength: 4 });
const operation = fc.oneof(
  { weight: 3, arbitrary: fc.record({ call: fc.constant("storage.write"), key, value: fc.nat(99) }) },
  fc.record({ call: fc.constantFrom("storage.delete", "storage.read"), key }),
  fc.record(
    {
      call: fc.constant("storage.list"),
      prefix: key.map((k) => [...k].slice(0, 1).join("")),
      after: key,
      limit: fc.nat(6),
    },
    { requiredKeys: ["call"] },
  ),
);
const steps = fc.array(fc.array(operation, { maxLength: 15 }), { minLength: 1, maxLength: 6 });
const byBytes = (a: string, b: string) => Buffer.compare(utf8(a), utf8(b));

/** Applies a call to a plain map, and returns what the kernel should answer. */
function modelCall(model: Map<string, number>, { call, key, value, prefix = "", after, limit }: any) {
  if (call === "storage.read") return model.has(key) ? { value: model.get(key) } : {};
  if (call === "storage.list") {
    const keys = [...model.keys()].filter(
      (k) => k.startsWith(prefix) && (after === undefined || byBytes(k, after) > 0),
    );
    return keys
      .sort(byBytes)
      .slice(0, limit)
      .map((k) => ({ key: k, value: model.get(k) }));
  }
  if (call === "storage.write") model.set(key, value);
  else model.delete(key);
  return null;
}

function modelRoot(kernel: Kernel, model: Map<string, number>, { receipt }: Entry) {
  const leaves = (space: string, items: { key: string; value: unknown }[]) =>
    items.map(({ key, value }) => ({ address: utf8(`${space}\0${key}`), value: kernel.canonical(value) }));
  const stored = leaves(
    "t",
    [...model].map(([key, value]) => ({ key, value })),
  );
  const { nextStateRoot: _root, receiptHash: _hash, signature: _signature, ...committed } = receipt;
  return kernel.digest({
    version: 3,
    identityPublicKey: PUBLIC_KEY,
    installedDApps: toHex(treeHash(leaves("@dapps", kernel.scan("@dapps")))),
    storage: toHex(treeHash([...leaves("@system", kernel.scan("@system")), ...stored])),
    receiptChainCommitment: kernel.digest(committed),
  });
}

test("reads, lists and roots match a simple model", async () => {
  await fc.assert(
    fc.asyncProperty(steps, async (runs) => {
      const { kernel, step } = await bareKernel();
      const model = new Map<string, number>();
      for (const calls of runs) {
        const entry = step("t.run", {}, (call) => {
          for (const request of calls)
            expect(call(request.call, request)).toEqual({ result: modelCall(model, request) });
        });
        expect(entry.receipt.nextStateRoot).toBe(modelRoot(kernel, model, entry));
      }
    }),
    { numRuns: 150 },
  );
});

test("a witness of any steps is enough to apply them, and one with a changed bit is not", async () => {
  await fc.assert(
    fc.asyncProperty(steps, steps, fc.nat(), async (before, watched, flip) => {
      const { kernel, log, step } = await bareKernel();
      const run = (calls: any[]) => step("t.run", {}, (call) => calls.map((request) => call(request.call, request)));
      const { receipt } = before.map(run).at(-1)!;
      kernel.watch();
      watched.forEach(run);
      const witness = kernel.witness();

      const alone = await Kernel.create(nodePlatform);
      alone.restore(witness, receipt);
      for (const entry of log.slice(-watched.length)) alone.apply(entry);
      expect(alone.lacksWitness).toBe(false);

      witness[(flip >> 3) % witness.length]! ^= 1 << (flip & 7);
      expect(() => alone.restore(witness, receipt)).toThrow(/nextStateRoot|not well formed/);
    }),
  );
});

test("a step that touches what a witness leaves out fails", async () => {
  const { kernel, log, step } = await bareKernel();
  const write = (...keys: string[]) =>
    step("t.run", {}, (call) => keys.map((key) => call("storage.write", { key, value: 1 })));
  const { receipt } = write("a", "b", "x", "y");
  kernel.watch();
  kernel.read("t", "a");
  const witness = kernel.witness();
  write("y");

  const alone = await Kernel.create(nodePlatform);
  alone.restore(witness, receipt);
  expect(alone.read("t", "a")).toBe(1);
  expect(() => alone.apply(log.at(-1)!)).toThrow(expect.objectContaining({ code: "witness_missing" }));
});

test("the deepest tree that keys allow can be written, saved and restored", async () => {
  const { kernel, step } = await bareKernel();
  let entry!: Entry;
  for (let length = 0; length < 512; length++) {
    const keys = ["", ..."\x01\x02\x04\x08\x10\x20\x40"].map((last) => "\0".repeat(length) + last);
    entry = step("t.run", {}, (call) => keys.map((key) => call("storage.write", { key, value: 1 })));
  }
  const restored = await Kernel.create(nodePlatform);
  restored.restore(kernel.snapshot(), entry.receipt);
  expect(restored.scan("t")).toHaveLength(512 * 8);
});
