// Vaults for the history tests to export, prove and spoil.

import { hash } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { fileStore } from "../../host-node/ports/folder/file-store.ts";
import { createFile } from "../../host-node/ports/history/create-file.ts";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import { signerFromKey } from "../../host-node/ports/system/signer.ts";
import type { Store } from "../../host-shared/base/ports.ts";
import type { Receipt } from "../../host-shared/base/values/entry.ts";
import { type Bytes, utf8 } from "../../host-shared/base/values/json.ts";
import type { DApp } from "../../host-shared/base/values/manifest.ts";
import type { Service } from "../../host-shared/runtime/pipeline/service.ts";
import { openVaultOn } from "../../host-shared/vault/open.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import { tempDir } from "../support/temp.ts";

export const PRIVATE_KEY = "5e".repeat(32);

export const shelf: DApp = {
  manifest: {
    id: "shelf",
    name: "Shelf",
    version: "1.0.0",
    capabilities: ["storage.read", "storage.write", "service.echo", "service.post"],
    intents: Object.fromEntries(
      ["put", "get", "drop", "list", "fill", "fail", "echo", "post"].map((name) => [`shelf.${name}`, {}]),
    ),
  },
  source: `export async function run({ action, payload }, { storage, call }) {
    if (action === "shelf.put") await storage.write(payload.key, payload.value);
    if (action === "shelf.drop") await storage.delete(payload.key);
    if (action === "shelf.get") return { value: (await storage.read(payload.key)) ?? null };
    if (action === "shelf.list") return { items: await storage.list(payload.prefix) };
    if (action === "shelf.fill") for (let i = payload.from; i < payload.to; i++) await storage.write("k" + i, "hidden-" + i);
    if (action === "shelf.fail") throw Object.assign(new Error("no"), { code: "sold_out" });
    if (action === "shelf.echo") return { echoed: await call("echo", payload) };
    if (action === "shelf.post") return { echoed: await call("echo", payload), posted: await call("post", payload) };
    return { done: true };
  }`,
};

export const sha256 = (data: string | Uint8Array) => hash("sha256", data);

const echo: Service = {
  async perform({ request }, scope) {
    const { text } = request as { text: string };
    return { text, body: await scope.keep(utf8(`body of ${text}`)) };
  },
};

const post: Service = {
  async perform({ request }, scope) {
    const digest = sha256(JSON.stringify(request));
    await scope.dispatch({ digest, summary: "POST a letter", needsApproval: true, detail: { request } });
    return "posted";
  },
};

/** The same steps always give the same log. */
export function openSample(store: Store, services: Record<string, Service> = {}, key = PRIVATE_KEY): Promise<Vault> {
  let now = 1_800_000_000_000;
  const all = Object.entries({ "service.echo": echo, "service.post": post, ...services });
  return openVaultOn({
    store,
    platform: nodePlatform,
    clock: () => (now += 1000),
    entropy: (length) => new Uint8Array(length).fill(now / 1000),
    createFile,
    signer: async () => signerFromKey(key),
    services: () => Object.fromEntries(all.map(([action, service]) => [action, () => service])),
  });
}

/** A vault in a folder, with the shelf installed. It is closed when the test ends. */
export async function vaultOnDisk(services?: Record<string, Service>) {
  const dir = tempDir();
  const path = join(dir, "vault");
  const vault = await openSample(fileStore(path), services);
  onTestFinished(() => vault.close());
  await vault.install(shelf, { grant: true });
  return { vault, dir, path, log: join(path, "receipts.log") };
}

/** The sequence of a step, whether it succeeded or not. */
export async function sequenceOf(step: Promise<{ receipt: Receipt }>): Promise<number> {
  const { receipt } = await step.catch((error) => (error.receipt ? error : Promise.reject(error)));
  return receipt.sequence;
}

/** Takes one step of each kind in a vault that has the shelf, and returns their sequences. */
export async function takeEveryKindOfStep(vault: Vault) {
  const passes = async (step: Promise<{ receipt: Receipt }>) => (await step).receipt.sequence;
  const run = (...call: Parameters<Vault["run"]>) => passes(vault.run(...call));
  const fails = async (code: string, step: Promise<{ receipt: Receipt }>) => {
    await expect(step).rejects.toMatchObject({ code });
    return sequenceOf(step);
  };
  await run("shelf.fill", { from: 0, to: 40 });
  const steps = {
    "a write": await run("shelf.put", { key: "é\u{1F4DA}", value: { title: "Emma", year: 1815 } }),
    "an overwrite": await run("shelf.put", { key: "k7", value: null }),
    "a read": await run("shelf.get", { key: "k3" }),
    "an absent key": await run("shelf.get", { key: "k3x" }),
    "a listed range": await run("shelf.list", { prefix: "k2" }),
    "an empty range": await run("shelf.list", { prefix: "j" }),
    "a delete": await run("shelf.drop", { key: "k11" }),
    "a failure": await fails("shelf.sold_out", vault.run("shelf.fail")),
    "an idempotency key": await run("shelf.get", { key: "k4" }, { idempotencyKey: "once", actor: "scout" }),
    "a dApp's effect": await run("shelf.echo", { text: "first" }),
    "a service step": await run("service.echo", { text: "second" }),
    "an allowance": await passes(vault.allow("http://127.0.0.1:9", { submit: true })),
    "a revoke": await passes(vault.revoke("shelf", ["storage.write"])),
    "a missing grant": await fails("permission_required", vault.run("shelf.put", { key: "k1", value: 1 })),
    "a grant": await passes(vault.grant("shelf")),
    "an agent's refusal": await fails("permission_required", vault.grant("shelf", undefined, { actor: "scout" })),
    "an upgrade": await passes(vault.install({ ...shelf, source: `${shelf.source}\n// 2` })),
  };
  const asked = await fails("approval_required", vault.run("shelf.post", { text: "letter" }));
  const { id } = vault.approvals()[0]!;
  const approval = await passes(vault.approve(id));
  const resumed = await passes(vault.resume(id));
  return { ...steps, "an ask": asked - 1, "an approval": approval, "a dispatch": resumed - 1, "a retry": resumed };
}

/** The bytes that an export or a proof writes to a stream. */
export async function collect(write: (stream: WritableStream<Bytes>) => Promise<unknown>): Promise<Buffer> {
  const chunks: Bytes[] = [];
  await write(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
  return Buffer.concat(chunks);
}
