// Writes what this version stores into tests/fixtures/formats/VERSION. Run it once for a release that changes a format
// or the web engine. It also fixes the golden answers of that engine.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeIndexFile } from "../../host-node/features/mail/evidence/cache/file.ts";
import { addMail, messageNamed } from "../support/messages.ts";
import { tally } from "../support/tally.ts";
import { openAtShop, PASSWORD, SHOP } from "./shop.ts";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const folder = join("tests/fixtures/formats", version);
mkdirSync(folder);
const { vault, close } = await openAtShop(join(folder, "vault"));
const scout = { actor: "scout" };

async function askToOrder(quantity: string): Promise<string> {
  await vault.run("web.open", { url: SHOP }, scout);
  const actions = [
    { do: "fill", name: "Quantity", value: quantity },
    { do: "fill", name: "Password", secret: "shop" },
    { do: "submit", name: "Order" },
  ];
  const refusal = await vault.run("web.act", { state: "latest", actions }, scout).catch((error) => error);
  return refusal.data.id;
}

await vault.install(tally, { grant: true });
await vault.run("notes.add", { text: "Buy stamps" });
const added = await vault.run("tally.add", { key: "apples", by: 2 }, { idempotencyKey: "once" });

await vault.allow(SHOP);
await vault.run("secret.set", { name: "shop", origin: SHOP, value: PASSWORD });
await vault.run("config.set", { key: "network.userAgent", value: "Frozen" });
const approved = await askToOrder("2");
await vault.approve(approved);
await vault.resume(approved);
await askToOrder("3");

const attachments = [{ name: "invoice.txt", type: "text/plain", bytes: new TextEncoder().encode("50.00") }];
await addMail(vault, messageNamed("refund", { text: "Your deposit comes back in Zürich.", attachments }));
await vault.run("evidence.search", { query: "deposit" });

writeFileSync(join(folder, "checkpoint.txt"), (await vault.checkpoint()).note);
await vault.export(join(folder, "history.cfx"));
await vault.prove(added.receipt.sequence, join(folder, "step.cfx"));
await close();
// The index is large, and is built again from the log.
removeIndexFile(join(folder, "vault"));
