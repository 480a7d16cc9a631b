import type { Vault } from "../../host-shared/vault/vault.ts";
import { tally } from "./tally.ts";

export const FIXED_KEY = "01".repeat(32);

/** A clock and entropy that give the same values on every host. */
export function fixedPorts() {
  let now = 1_700_000_000_000;
  let draws = 0;
  return { clock: () => ++now, entropy: (length: number) => new Uint8Array(length).fill(++draws) };
}

const PROBES = {
  time: "[Date.now(), new Date().toString(), new Date(2020, 5, 1).getTime(), new Date(0).toLocaleString(), new Date().getTimezoneOffset()]",
  random: "[Math.random(), Math.random()].map(String)",
  maths: "[Math.sin(1e10), Math.pow(2, 0.1), Math.log(7), 0.1 + 0.2].map(String)",
  nan: "[0, -0, Infinity].map((n) => [...new Uint8Array(Float64Array.of(n / n, Math.sqrt(-1 - n)).buffer)].join())",
  text: "['é', 'e', 'Z', '😀'].sort((a, b) => a.localeCompare(b)).join('').toUpperCase().normalize('NFD')",
  depth: "{ let n = 0; const down = () => { n++; down(); }; try { down(); } catch {} return n; }",
  loop: "{ for (;;); }",
  memory: "{ const all = []; for (;;) all.push(new ArrayBuffer(1 << 20)); }",
  proxies: "{ let p = {}; for (let i = 0; i < 20000; i++) p = new Proxy(p, {}); return p.x; }",
  thrown: "{ null.x; }",
};

/** Steps that would show any difference between hosts: time, zone, randomness, floats, and each of the limits. */
export async function runFixedScript(vault: Vault): Promise<void> {
  await vault.install(tally, { grant: true });
  await vault.run("tally.add", { key: "é😀", by: 2 }, { idempotencyKey: "k", actor: "scout" });
  await vault.run("notes.add", { text: "The same everywhere" });

  const manifest = { id: "probe", name: "Probe", version: "1.0.0", capabilities: [], intents: { "probe.run": {} } };
  const probes = Object.entries(PROBES).map(([name, body]) => `${name}: () => ${body}`);
  await vault.install({
    manifest,
    source: `export const run = ({ payload }) => ({ ${probes.join()} })[payload.name]();`,
  });
  for (const name of Object.keys(PROBES)) {
    await vault.run("probe.run", { name }).catch((error) => error.receipt ?? Promise.reject(error));
  }
}
