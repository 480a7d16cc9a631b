// One vault's life under seeded faults, against servers that count. Every opening checks what the vault had promised.

import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { repairVault } from "../../host-node/app/library/repair.ts";
import { blobsNamedBy, codeNamedBy } from "../../host-shared/base/log-entries.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import { dappOf } from "../support/stub-service.ts";
import type { faultyDisk } from "./faulty-disk.ts";

export const FAULTS = ["kill", "full disk", "repair", "prune", "export", "restore"] as const;
const RIGHTS = 24;

export type World = {
  disk: ReturnType<typeof faultyDisk>;
  /** The shop is allowed, and the bank needs an approval for each request. */
  shop: string;
  bank: string;
  /** How often each path has been requested. */
  counts: Map<string, number>;
  /** A seeded integer from 0 up to that. */
  random(below: number): number;
};

export class FaultRun {
  readonly #world: World;
  readonly #folder: string;
  readonly #path: string;
  #acknowledged = new Map<number, string>();
  /** Each capability and origin that was taken away, with the step that did it. */
  #taken = new Map<string, number>();
  readonly #approvals: string[] = [];
  #orders = 0;
  #setUpBytes = 0;
  #backup?: { acknowledged: Map<number, string>; taken: Map<string, number> };

  constructor(world: World, folder: string) {
    this.#world = world;
    this.#folder = folder;
    this.#path = join(folder, "vault");
  }

  async setUp() {
    fs.mkdirSync(join(this.#folder, "out"), { recursive: true });
    const vault = await openVault({ path: this.#path });
    const rights = Array.from({ length: RIGHTS }, (_, i) => i);
    const capabilities = rights.map((i) => `keys.k${i}`);
    await vault.install(dappOf("keys", "return 1", capabilities), { grant: true });
    await Promise.all(rights.map((i) => vault.allow(`http://o${i}.test`)));
    await vault.allow(this.#world.shop, { submit: true });
    await vault.allow(this.#world.bank);
    await vault.close();
    this.#setUpBytes = fs.statSync(this.#log).size;
  }

  /** Returns true if the fault struck. One that is planned past the end of the work does not. */
  async suffer(fault: (typeof FAULTS)[number]): Promise<boolean> {
    const { disk, random } = this.#world;
    if (fault === "restore") return this.#restore();
    if (fault === "repair") return this.#repair();
    // Some faults strike while the vault is still putting the last one right.
    const isEarly = random(5) === 0;
    if (isEarly) disk.plan(fault === "full disk" ? "fills" : "kills", random(25));
    const vault = await this.#open().catch((error) => (disk.isDead ? undefined : Promise.reject(error)));
    if (vault && fault === "full disk") await this.#fill(vault, isEarly);
    else if (vault) {
      if (!isEarly) disk.plan("kills", random(fault === "kill" ? 60 : 22));
      if (fault === "kill") await this.#work(vault);
      else if (fault === "prune") await this.#try(() => vault.prune({ before: vault.length }));
      else await this.#try(() => vault.export(join(this.#folder, "out", "audit.cfx"), { to: 0 }));
    }
    await vault?.close().catch((error) => (disk.isDead ? undefined : Promise.reject(error)));
    disk.mend();
    return disk.hasStruck;
  }

  /** Asks for everything again, and checks the whole log. */
  async finish() {
    const vault = await this.#open();
    for (let order = 0; order < this.#orders; order++) await this.#buy(vault, order);
    for (const id of this.#approvals) await this.#pay(vault, id);
    await this.#expectLogHolds(vault, 0);
    expect((await vault.verify()).failure).toBeUndefined();
    await vault.close();
    fs.rmSync(this.#folder, { recursive: true });
  }

  get #log() {
    return join(this.#path, "receipts.log");
  }

  async #open(): Promise<Vault> {
    const vault = await openVault({ path: this.#path });
    if (this.#world.disk.hasStruck && vault.mode !== "open") return vault;
    expect(vault.mode).toBe("open");
    if (!this.#world.disk.isDead)
      expect(fs.readdirSync(join(this.#folder, "out")).filter((name) => name !== "audit.cfx")).toEqual([]);
    const held = [
      ...vault.dapps().flatMap(({ granted }) => granted),
      ...vault.allowances().map(({ origin }) => origin),
    ];
    expect(
      held.filter((right) => this.#taken.has(right)),
      "revokes that were undone",
    ).toEqual([]);
    await this.#expectLogHolds(vault, Math.max(0, ...this.#acknowledged.keys()));
    return vault;
  }

  async #expectLogHolds(vault: Vault, from: number) {
    const lost = new Map([...this.#acknowledged].filter(([sequence]) => sequence >= from));
    for await (const { receipt } of vault.log({ from })) {
      if (lost.get(receipt.sequence) === receipt.receiptHash) lost.delete(receipt.sequence);
    }
    expect([...lost.keys()], "acknowledged steps that were lost").toEqual([]);
  }

  async #work(vault: Vault) {
    const { random } = this.#world;
    await Promise.all([
      this.#buy(vault, this.#orders++),
      this.#buy(vault, Math.max(0, this.#orders - 2 - random(4))),
      this.#takeAway(vault, random(2 * RIGHTS)),
      this.#payOnApproval(vault),
    ]);
  }

  async #buy(vault: Vault, order: number) {
    const { shop, counts, disk } = this.#world;
    const path = `${this.#folder}/order/${order}`;
    const before = counts.get(path) ?? 0;
    const options = { actor: "buyer", idempotencyKey: `order ${order}` };
    const told = await this.#try(() => vault.run("network.request", { url: shop + path, method: "POST" }, options));
    if (disk.isDead) return;
    if (!told.code) expect(counts.get(path), "a change that was acknowledged").toBe(1);
    // The same order may be under way twice, and only one of the two sent it.
    if (told.code === "safe_mode" && order > 0) expect(counts.get(path) ?? 0, "a change unheard of").toBe(before);
  }

  async #payOnApproval(vault: Vault) {
    const earlier = this.#approvals.at(-1 - this.#world.random(2));
    const url = `${this.#world.bank}${this.#folder}/payment/${this.#orders}`;
    const asked = await this.#try(() => vault.run("network.request", { url, method: "POST" }, { actor: "payer" }));
    if (earlier) await this.#pay(vault, earlier);
    if (asked.code === "approval_required") this.#approvals.push(asked.data.id);
  }

  /** The operator approves whatever is pending, as one who has forgotten it would. */
  async #pay(vault: Vault, id: string) {
    if (vault.approval(id)?.status === "pending") await this.#try(() => vault.approve(id));
    await this.#try(() => vault.resume(id));
  }

  async #takeAway(vault: Vault, i: number) {
    const right = i < RIGHTS ? `keys.k${i}` : `http://o${i - RIGHTS}.test`;
    const told = await this.#try(() => (i < RIGHTS ? vault.revoke("keys", [right]) : vault.disallow(right)));
    if (!told.code && !this.#world.disk.isDead) this.#taken.set(right, told.receipt.sequence);
  }

  /** A step or an error. A dead process hears neither, and a live one only errors that explain themselves. */
  async #try(call: () => Promise<any>) {
    const told = await call().catch((error) => error);
    if (this.#world.disk.isDead) return told;
    if (told instanceof Error && (told.name !== "CounterfoilError" || (told as any).code === "internal_error"))
      throw told;
    if (told.receipt) this.#acknowledged.set(told.receipt.sequence, told.receipt.receiptHash);
    return told;
  }

  async #fill(vault: Vault, isPlanned: boolean) {
    const { disk, random } = this.#world;
    if (!isPlanned) disk.plan("fills", random(50));
    await this.#work(vault);
    if (disk.hasStruck && random(3) === 0) {
      expect((await this.#try(() => vault.prune({ before: vault.length }))).code).toBeUndefined();
    }
    // The rest close while it is still full.
    if (random(3) === 0) return;
    disk.mend();
    expect((await this.#try(() => vault.run("system.note"))).code, "once there is room").toBeUndefined();
    await this.#buy(vault, this.#orders - 1);
  }

  /** Damages one byte of a late step, and kills the repair, which sometimes lacks the key too. */
  async #repair(): Promise<boolean> {
    const { disk, random } = this.#world;
    const vault = await this.#open();
    await vault.run("system.note");
    await vault.close();
    const log = fs.readFileSync(this.#log);
    const at = log.length - 1 - random(Math.min(40_000, log.length - this.#setUpBytes));
    let kept = 0;
    for (let end = 8 + log.readUInt32BE(0); end <= at; end += 8 + log.readUInt32BE(end)) kept++;
    log[at]! ^= 1 << random(8);
    fs.writeFileSync(this.#log, log);
    for (const sequence of this.#acknowledged.keys()) if (sequence >= kept) this.#acknowledged.delete(sequence);

    const [key, away] = [join(this.#path, "private/key"), join(this.#folder, "key")];
    const lacksKey = random(4) === 0;
    if (lacksKey) fs.renameSync(key, away);
    disk.plan(random(4) === 0 ? "fills" : "kills", random(110));
    await repairVault(this.#path).catch((error) => (disk.hasStruck ? undefined : Promise.reject(error)));
    disk.mend();
    if (lacksKey) fs.renameSync(away, key);

    // Only a vault that says so is repaired again.
    const after = await openVault({ path: this.#path });
    const { mode } = after;
    await after.close();
    if (mode === "safe_mode") await repairVault(this.#path);
    return disk.hasStruck || lacksKey;
  }

  /** Goes back to the last backup, and makes the next. A backup cannot know of later revokes, and opening says so. */
  async #restore(): Promise<boolean> {
    const copy = join(this.#folder, "backup");
    const backup = this.#backup;
    if (backup) {
      // The list of partial files goes with the vault that is replaced.
      await (await this.#open()).close();
      fs.rmSync(this.#path, { recursive: true });
      fs.renameSync(copy, this.#path);
      this.#acknowledged = backup.acknowledged;
      this.#taken = backup.taken;
    }
    const vault = await this.#open();
    if (backup) expect(vault.notices.join()).toContain("restored or copied");
    await this.#work(vault);
    await this.#expectPrunesFinished(vault);
    await vault.close();
    fs.cpSync(this.#path, copy, { recursive: true });
    this.#backup = { acknowledged: new Map(this.#acknowledged), taken: new Map(this.#taken) };
    return backup !== undefined;
  }

  async #expectPrunesFinished(vault: Vault) {
    const lastNamed = new Map<string, number>();
    let before = 0;
    for await (const entry of vault.log()) {
      const { intent, sequence } = entry.receipt;
      if (intent === "system.prune") before = Math.max(before, Object(entry.input.payload).before);
      // What an approval needed at the time of the prune may stay.
      const mayStay = codeNamedBy(entry) || intent === "system.ask";
      for (const hash of blobsNamedBy(entry))
        lastNamed.set(hash, mayStay ? Number.POSITIVE_INFINITY : Math.max(sequence, lastNamed.get(hash) ?? 0));
    }
    const isThere = (hash: string) => fs.existsSync(join(this.#path, "blobs", hash.slice(0, 2), `${hash}.gz`));
    const left = [...lastNamed].filter(([hash, sequence]) => sequence < before && isThere(hash));
    expect(left, "blobs that a prune left").toEqual([]);
  }
}
