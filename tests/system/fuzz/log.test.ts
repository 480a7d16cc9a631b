import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openVault, repairVault, verify } from "counterfoil";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tally } from "../../support/tally.ts";
import { tempDir } from "../../support/temp.ts";
import { fuzz, mutated } from "./fuzz.ts";

async function closedVault() {
  const path = tempDir();
  const vault = await openVault({ path });
  await vault.install(tally, { grant: true });
  for (let i = 0; i < 12; i++) await vault.run("tally.add", { key: "a", by: 1 });
  await vault.close();
  const copy = join(tempDir(), "copy");
  /** A copy of the vault, with one file replaced. */
  const spoil = (file: string, bytes: Uint8Array) => {
    rmSync(copy, { recursive: true, force: true });
    cpSync(path, copy, { recursive: true });
    writeFileSync(join(copy, file), bytes);
    return copy;
  };
  return { read: (file: string) => readFileSync(join(path, file)), spoil };
}

async function addOne(path: string) {
  const vault = await openVault({ path });
  return vault.run<any>("tally.add", { key: "a", by: 1 }).finally(() => vault.close());
}

test("a spoilt log never verifies beyond its first change, and repair keeps every byte", async () => {
  const { read, spoil } = await closedVault();
  const log = read("receipts.log");
  const property = fc.asyncProperty(mutated(log), async (spoilt) => {
    const path = spoil("receipts.log", spoilt);
    const { steps } = await verify(path);
    let sound = 0;
    for (let step = 0; step < steps; step++) sound += 8 + log.readUInt32BE(sound);
    expect(spoilt.subarray(0, sound).equals(log.subarray(0, sound))).toBe(true);

    expect((await repairVault(path)).kept).toBe(steps);
    const folder = join(path, "set-aside");
    const setAside = existsSync(folder) ? readdirSync(folder).map((name) => readFileSync(join(folder, name))) : [];
    expect(Buffer.concat(setAside).length).toBe(spoilt.length - sound);
    expect((await verify(path)).ok).toBe(true);
  });
  await fuzz(property, 15);
});

test("a spoilt cache changes nothing", async () => {
  const { read, spoil } = await closedVault();
  const files = ["snapshot", "offsets", "closed"].map((name) => `cache/${name}`);
  const spoilt = fc.oneof(...files.map((file) => fc.tuple(fc.constant(file), mutated(read(file)))));
  const property = fc.asyncProperty(spoilt, async ([file, bytes]) => {
    expect((await addOne(spoil(file, bytes))).result).toEqual({ total: 13 });
  });
  await fuzz(property, 30);
});
