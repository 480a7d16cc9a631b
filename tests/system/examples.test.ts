import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { loadDApp, verify } from "counterfoil";
import { expect, onTestFinished, test } from "vitest";
import { runScript } from "../support/script.ts";
import { tempDir } from "../support/temp.ts";

async function startService(folder: string) {
  const child = spawn(process.execPath, ["--import", "tsx", "docs/examples/service.ts", folder, "0"]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const printed: string[] = [];
  const lines = createInterface(child.stdout).on("line", (line) => printed.push(line));
  const { port } = JSON.parse((await once(lines, "line"))[0]);
  const send = (method: string, path: string, body?: unknown, headers = {}) =>
    fetch(`http://127.0.0.1:${port}${path}`, { method, headers, body: JSON.stringify(body) });
  const stop = async () => child.kill() && (await once(child, "close"))[0];
  return { send, printed, stop };
}

test("the service runs each tenant's plug-in apart, and the verifier checks a tenant's history", async () => {
  const folder = tempDir();
  const { send, printed, stop } = await startService(folder);
  const plugin = await loadDApp("docs/examples/checkout");
  const buy = async (tenant: string, item: string, headers = {}): Promise<any> =>
    (await send("POST", `/${tenant}/checkout.buy`, { item, quantity: 2 }, headers)).json();

  const acme: any = await (await send("PUT", "/acme/plugin", plugin)).json();
  const other: any = await (await send("PUT", "/other/plugin", plugin)).json();
  for (const key of ["a", "a", "b"]) await buy("acme", "tea", { "idempotency-key": key });
  expect((await buy("acme", "tea")).result).toEqual({ order: 3, cents: 450 });
  expect((await buy("other", "coffee")).result).toEqual({ order: 1, cents: 1400 });
  expect(await buy("acme", "gold")).toEqual({ code: "service.not_stocked", message: "That is not for sale." });
  expect((await send("POST", "/acme/wallet.balance", {})).status).toBe(404);
  expect((await send("PUT", "/acme/plugin", { ...plugin, source: "exports.run = 1" })).status).toBe(422);
  expect((await send("PUT", "/acme/plugin", null)).status).toBe(422);
  const wallet = { ...plugin, manifest: { ...plugin.manifest, id: "wallet" } };
  expect((await send("PUT", "/other/plugin", wallet)).status).toBe(409);
  expect((await send("POST", "/acme/checkout.buy", "x".repeat(1 << 20))).status).toBe(413);
  expect(await buy("acme", "coffee", { "idempotency-key": "a" })).toMatchObject({ code: "idempotency_conflict" });

  const file = join(folder, "acme.cfx");
  writeFileSync(file, Buffer.from(await (await send("GET", "/acme/history")).arrayBuffer()));
  expect(await stop()).toBe(0);
  expect(printed.filter((line) => line.startsWith("Charged acme"))).toHaveLength(3);

  const check = (key: string) =>
    spawnSync(process.execPath, ["docs/examples/verify.js", file, key], { encoding: "utf8" });
  expect(check(acme.key)).toMatchObject({ status: 0, stdout: expect.stringContaining("service.not_stocked") });
  expect(check(other.key).status).toBe(1);
});

test("the TypeScript examples compile strictly against the built declarations", () => {
  const options = "--ignoreConfig --noEmit --strict --module nodenext --target es2023 --lib es2023 --types node";
  const files = ["docs/examples/service.ts", "docs/examples/checkout/index.ts"];
  const tsc = ["node_modules/typescript/bin/tsc", ...options.split(" "), ...files];
  expect(spawnSync(process.execPath, tsc, { encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 });
});

test("the manual's ten lines run a plug-in and export its history", async () => {
  const lines = /```js\n(.*?)\n```/s.exec(readFileSync("docs/embedding.md", "utf8"))![1]!;
  expect(lines.split("\n").length).toBeLessThanOrEqual(10);
  const folder = tempDir();
  await runScript(`
    const [tenant, plugin] = ["acme", ${JSON.stringify(await loadDApp("docs/examples/checkout"))}];
    const [prices, billing] = [new Map([["tea", 450]]), { charge() {} }];
    process.chdir(${JSON.stringify(folder)});
    ${lines}
    if (result.cents !== 900) throw new Error(JSON.stringify(result));`);
  expect((await verify(join(folder, "acme.cfx"))).ok).toBe(true);
});
