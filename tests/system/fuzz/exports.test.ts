import fc from "fast-check";
import { expect, test } from "vitest";
import { CounterfoilError, formatReport, openHistory, readLog, verify } from "../../../host-node/entries/verify.ts";
import { encodeFrames } from "../../../host-shared/base/frames.ts";
import { logOf, rehash, repack, resign, sign, unpack } from "../../history/forge.ts";
import { collect, openSample, sha256, shelf, takeEveryKindOfStep } from "../../history/sample.ts";
import { memoryStore } from "../../support/memory-store.ts";
import { anywhere, fuzz, oddValue, plant } from "./fuzz.ts";

const vault = await openSample(memoryStore());
await vault.install(shelf, { grant: true });
const steps = await takeEveryKindOfStep(vault);
const effect = steps["a dApp's effect"];
const exported = await collect((stream) => vault.export(stream));
const proof = await collect((stream) => vault.prove(effect, stream));
await vault.close();

const files: [string, Buffer, number][] = [
  ["an export", exported, 40],
  ["a proof", proof, 200],
];

/** Verifies, prints and reads a file, none of which may throw anything but a coded error. */
async function passes(file: Uint8Array): Promise<boolean> {
  const report = await verify(file);
  expect(formatReport(report).length).toBeLessThan(4000);
  try {
    for await (const entry of readLog(await openHistory(file))) expect(entry.receipt).toBeDefined();
  } catch (error) {
    expect(error).toBeInstanceOf(CounterfoilError);
  }
  return report.ok;
}

test.each(files)("%s with any bit flipped fails", async (_, file, numRuns) => {
  const flipped = async (at: number, bit: number) => {
    const twin = Buffer.from(file);
    twin[at % file.length]! ^= 1 << bit;
    return !(await passes(twin));
  };
  await fuzz(fc.asyncProperty(anywhere, fc.nat(7), flipped), numRuns);
  // Random picks seldom land on the magic, the index or the trailer.
  const { index } = unpack(file).contents.sizes;
  const indexEnd = file.length - 4 - file.readUInt32BE(file.length - 4);
  for (const at of [0, 19, 20, indexEnd - index, indexEnd - index + 39, indexEnd - 8, indexEnd - 1, file.length - 1]) {
    expect(await flipped(at, 0), `byte ${at}`).toBe(true);
  }
});

test.each(files)("%s that is cut, or has bytes put in or taken out, fails", async (_, file, numRuns) => {
  const property = fc.asyncProperty(anywhere, fc.uint8Array({ minLength: 1 }), async (pick, bytes) => {
    const [start, rest] = [file.subarray(0, pick % file.length), file.subarray(pick % file.length)];
    for (const parts of [[start], [start, bytes, rest], [start, rest.subarray(bytes.length)], [file, bytes]]) {
      expect(await passes(Buffer.concat(parts))).toBe(false);
    }
  });
  await fuzz(property, numRuns);
});

test("any table of contents gets a report", async () => {
  const property = fc.asyncProperty(anywhere, oddValue, async (pick, value) => {
    const twin = repack(proof, (parts) => {
      parts.contents = structuredClone(parts.contents);
      plant(parts.contents, pick, value);
    });
    // Only the checkpoint is optional.
    const { ok, exportedAt } = await verify(twin);
    if (ok) expect(exportedAt).toBeUndefined();
    await passes(twin);
  });
  await fuzz(property, 150);
  for (const prune of [null, 5, {}, { input: {} }, unpack(proof).entries[0].receipt]) {
    expect(await passes(repack(proof, ({ contents }) => Object.assign(contents, { prune })))).toBe(false);
  }
});

test("a signed entry of any shape gets a report", async () => {
  const property = fc.asyncProperty(anywhere, anywhere, oddValue, async (step, pick, value) => {
    const twin = repack(exported, ({ entries, contents }) => {
      entries.length = (step % entries.length) + 1;
      Object.assign(contents, { to: entries.length - 1, checkpoint: undefined });
      const entry = entries.at(-1);
      plant([entry.input, entry.outcome, entry.receipt][pick % 3], pick >>> 2, value);
      rehash(entry);
      sign(entry);
    });
    await passes(twin);
  });
  await fuzz(property, 100);
});

test("any state that a key's holder writes gets a report", async () => {
  const install = unpack(exported).entries.findLastIndex(({ input }, at) => at < effect && input.payload.manifest);
  const property = fc.asyncProperty(anywhere, oddValue, async (pick, value) => {
    const twin = repack(exported, ({ entries, contents }) => {
      entries.splice(install + 1, Infinity, entries[effect]);
      const writes = entries[install].outcome.writes.filter(({ key }: any) =>
        /^(route\/|grant\/)?shelf(.echo)?$/.test(key),
      );
      plant(
        writes.map((write: any) => write.value),
        pick,
        value,
      );
      resign(entries);
      Object.assign(contents, { to: entries.length - 1, checkpoint: undefined });
    });
    await passes(twin);
  });
  await fuzz(property, 30);
});

test("bytes that are no history never pass", async () => {
  const frames = (...bodies: string[]) => encodeFrames(bodies.map((body) => Buffer.from(body)));
  const cases: [Uint8Array, string][] = [
    [Buffer.alloc(0), "log_empty"],
    [Buffer.alloc(4096), "not_a_history"],
    [Buffer.from("<!doctype html>"), "not_a_history"],
    [Buffer.from("counterfoil export 1\n"), "export_damaged"],
    [Buffer.from("counterfoil export 1\n\xff\xff\xff\xff", "latin1"), "export_damaged"],
    [Buffer.from("counterfoil export 2\n0000"), "unsupported"],
    [Buffer.from('\x01\0\0\0\0\0\0\0{"input"', "latin1"), "log_damaged"],
    [frames(`{"input":${"[".repeat(1e6)}${"]".repeat(1e6)}}`), "entry_malformed"],
    [frames('{"input":null}', ...Array(100_000).fill("0")), "entry_malformed"],
    [logOf(unpack(exported).entries).subarray(0, -1), "log_damaged"],
    [repack(proof, (parts) => (parts.entries = [])), "log_empty"],
    [repack(proof, (parts) => (parts.witness = Buffer.alloc(1e6, 1))), "export_damaged"],
    [repack(proof, (parts) => (parts.witness = Buffer.alloc(9 * 2_000_001))), "limit_exceeded"],
  ];
  for (const [file, code] of cases) {
    for (const quick of [false, true])
      expect(await verify(file, { quick })).toMatchObject({ ok: false, failure: { code } });
  }
  await fc.assert(fc.asyncProperty(fc.uint8Array(), async (bytes) => !(await passes(bytes))));
});

test.each([
  ["long", 33 << 20, " "],
  ["dense", 2 << 20, "[],"],
])("an answer too %s to parse safely is refused", async (_, size, filling) => {
  const bomb = Buffer.alloc(size, filling);
  const twin = repack(exported, ({ entries, blobs, contents }) => {
    entries[effect].input.effects[0].answer = sha256(bomb);
    blobs.set(sha256(bomb), bomb);
    resign(entries);
    contents.checkpoint = undefined;
  });
  expect((await verify(twin)).failure).toMatchObject({ step: effect, message: expect.stringContaining("limit") });
});

test("a blob that no step names is checked too", async () => {
  const twin = repack(proof, ({ blobs }) => blobs.set(sha256("one"), Buffer.from("another")));
  expect((await verify(twin)).failure?.code).toBe("blob_damaged");
});
