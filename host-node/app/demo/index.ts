// `counterfoil demo`: the main job from end to end, through the public library.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Display } from "../../../host-shared/catalog/envelope.ts";
import { print } from "../../toolkit/terminal/output.ts";
import { openVault } from "../library/open-vault.ts";
import { ShoppingAgent } from "./agent.ts";
import { Shop } from "./shop.ts";
import type { Stage } from "./stage.ts";
import { exportHistory, forgeAndVerify, verifyExport } from "./stranger.ts";

type Timed = Stage & { ms: number };

async function* stagesIn(folder: string, shop: Shop): AsyncGenerator<Stage> {
  const file = join(folder, "history.cfx");
  const vault = await openVault({ path: join(folder, "vault") });
  const errand = new ShoppingAgent(vault, shop, await shop.start());
  try {
    yield await errand.logIn();
    yield await errand.find();
    yield await errand.order();
    yield errand.diff();
    yield await errand.takeNote();
    yield await exportHistory(vault, file, shop.account);
  } finally {
    await Promise.all([vault.close(), shop.stop()]);
  }
  yield await verifyExport(file, vault.publicKey);
  yield await forgeAndVerify(file, vault.publicKey, errand.orderStep);
}

/** Prints what happened, and rejects if any stage does not do what it claims. It leaves nothing behind. */
export async function runDemo({
  json = false,
  shop = new Shop(),
}: {
  json?: boolean;
  shop?: Shop;
} = {}): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "counterfoil-demo-"));
  const stages: Timed[] = [];
  let mark = performance.now();
  try {
    for await (const stage of stagesIn(folder, shop)) {
      stages.push({ ...stage, ms: Math.round(performance.now() - mark) });
      mark = performance.now();
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
    if (!json) await print(process.stdout, [{ tone: "strong", text: TITLE }, ...stages.flatMap(display)]);
  }
  const ms = stages.reduce((sum, stage) => sum + stage.ms, 0);
  const data = { stages: stages.map(({ tone: _, ...stage }) => stage), ms };
  await print(process.stdout, [json ? JSON.stringify({ ok: true, data }) : ending(ms)]);
}

const TITLE = "An agent buys a kettle, and a stranger checks what it did.";

function display({ name, summary, output, tone = "faint" }: Stage): Display {
  return [`\n${name.padEnd(8)}${summary}`, ...output.map((line) => ({ tone, text: `          ${line}` }))];
}

const ending = (ms: number): string =>
  `\nAll in ${(ms / 1000).toFixed(1)} s, with no browser. Try it: npx counterfoil web open example.org`;
