// Makes the calls in a JSON file through the built package, and exports the history: record.mjs ORIGIN CALLS FOLDER

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openVault } from "counterfoil";

const [origin, calls, folder] = process.argv.slice(2);
const vault = await openVault({ path: join(folder, "vault") });
await vault.allow(origin, { submit: true });
for (const [action, payload] of JSON.parse(readFileSync(calls, "utf8"))) {
  // A failure is an answer too, and is derived again like any other.
  await vault.run(action, payload, { actor: "reader" }).catch(() => {});
}
await vault.export(join(folder, "history.cfx"));
await vault.close();
