// FAULTS=10000 npm run faults

import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { testServer } from "../support/test-server.ts";
import { crashRun, randomMoments } from "./crash-run.ts";
import { FAULTS, FaultRun } from "./fault-run.ts";
import { faultyDisk } from "./faulty-disk.ts";

const WANTED = Number(process.env.FAULTS ?? 30);
const REAL_KILLS = Math.floor(WANTED / 100);
const FAULTS_PER_VAULT = 20;
const MIX = [...FAULTS, "kill", "kill", "full disk"] as const;

test(`${WANTED - REAL_KILLS} seeded faults lose nothing, send nothing twice and undo no revoke`, async () => {
  const root = mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "counterfoil-faults-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const disk = faultyDisk(root);
  const counts = new Map<string, number>();
  const counting = () =>
    testServer(({ url }, response) => {
      // What a killed process had yet to send never left.
      if (disk.isDead) return void response.destroy();
      counts.set(url, (counts.get(url) ?? 0) + 1);
      return url;
    });
  const [shop, bank] = [(await counting()).origin, (await counting()).origin];
  const numbers = fc.sample(fc.noBias(fc.nat()), 30 * WANTED + 1000);
  const random = (below: number) => numbers.pop()! % below;

  const struck: Record<string, number> = {};
  let total = 0;
  for (let vaults = 0; total < WANTED - REAL_KILLS; vaults++) {
    const run = new FaultRun({ disk, shop, bank, counts, random }, join(root, `${vaults}`));
    await run.setUp();
    for (const goal = Math.min(total + FAULTS_PER_VAULT, WANTED - REAL_KILLS); total < goal; ) {
      const fault = MIX[random(MIX.length)]!;
      if (!(await run.suffer(fault))) continue;
      struck[fault] = (struck[fault] ?? 0) + 1;
      total++;
    }
    await run.finish();
    expect(
      [...counts].filter(([, count]) => count > 1),
      "changes that were sent twice",
    ).toEqual([]);
  }
  expect(counts.size).toBeGreaterThan(WANTED / 10);
  const seconds = Math.round((process.cpuUsage().user + process.cpuUsage().system) / 1e6);
  if (process.env.FAULTS) console.log(struck, `${counts.size} changes were sent, each once, in ${seconds} s of CPU`);
});

test.runIf(REAL_KILLS > 0)(`nor do ${REAL_KILLS} real kills`, async () => {
  for (let left = REAL_KILLS; left > 0; left -= 10) {
    const run = await crashRun();
    await run.killAt(randomMoments(Math.min(left, 10)));
    await run.expectNothingLostOrRepeated();
  }
});
