// Runs steps until it is killed, printing each that is acknowledged. Each order keeps its idempotency key across restarts.

import { writeSync } from "node:fs";
import { openVault } from "counterfoil";

const [path, origin, firstOrder] = process.argv.slice(2);
const vault = await openVault({ path });
const acknowledge = (receipt, order) => writeSync(1, `${JSON.stringify({ ...receipt, order })}\n`);

async function count() {
  for (;;) acknowledge((await vault.run("tally.add", { key: "a", by: 1 })).receipt);
}

async function buy() {
  for (let order = Number(firstOrder); ; order++) {
    const sending = vault.run("buyer.run", { url: `${origin}/${order}` }, { idempotencyKey: `order ${order}` });
    const { receipt } = await sending.catch((error) =>
      error.code === "outcome_unknown" && error.receipt ? error : Promise.reject(error),
    );
    acknowledge(receipt, order);
  }
}

await Promise.all([buy(), ...Array.from({ length: 8 }, count)]).catch((error) => {
  console.error(error.cause?.code === "safe_mode" ? "safe_mode" : (error.code ?? error));
  process.exit(1);
});
