// Random dApps against a server that counts. APPROVAL_RUNS sets the number of histories, and APPROVAL_SEED the seed.

import fc from "fast-check";
import { expect, test } from "vitest";
import { openVault } from "../../host-node/entries/index.ts";
import type { Restore, Store } from "../../host-shared/base/ports.ts";
import { decodeJson } from "../../host-shared/base/values/json.ts";
import { memoryStore } from "../support/memory-store.ts";
import { testServer } from "../support/test-server.ts";
import { shop } from "./shop.ts";

const numRuns = Number(process.env.APPROVAL_RUNS ?? 20);
const seed = Number(process.env.APPROVAL_SEED ?? 1);

/** Each change has a name, and may reach the server once for each order, whatever its sum. */
const CALLS = {
  price: `await ctx.call("price", {})`,
  status: `await ctx.network.request({ url: origin + "/status" })`,
  deposit: `await ctx.call("charge", { order, name: "deposit", sum: await read("fee") })`,
  fee: `await ctx.call("charge", { order, name: "fee", sum: 1 })`,
  pay: `await post({ order, name: "pay", sum: await read("sum") })`,
  ship: `await post({ order, name: "ship", sum: 1 })`,
};
const WRAPPINGS = [
  (call: string) => `${call};`,
  (call: string) => `if (!(await read("skip"))) ${call};`,
  (call: string) => `for (let i = 0; i < 2; i++) try { ${call}; break; } catch {}`,
];
const program = fc
  .tuple(fc.shuffledSubarray(Object.values(CALLS), { minLength: 3 }), fc.array(fc.nat(2), { minLength: 6 }))
  .map(
    ([calls, wraps]) => `const { order } = payload; ${calls.map((call, i) => WRAPPINGS[wraps[i]!]!(call)).join("\n")}`,
  );

const move = (weight: number, kind: string, fields = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }),
});
const crashAfter = fc.nat(24).map((appends) => (appends < 5 ? appends : undefined));
const command = fc.oneof(
  move(8, "run", { order: fc.nat(3), crashAfter }),
  move(7, "approve", { pick: fc.nat() }),
  move(6, "resume", { pick: fc.nat(), crashAfter }),
  move(1, "reject", { pick: fc.nat() }),
  move(5, "write", { key: fc.constantFrom("sum", "fee", "skip"), value: fc.nat(2) }),
  move(1, "upgrade", { body: program }),
  move(1, "revoke"),
  move(4, "grant"),
  move(1, "backup"),
  move(1, "restore"),
);

type Sent = { order: number; name: string; sum: number };

/** A vault, the server's counts, and what its operator and its caller know. */
class World {
  readonly arrivals: Sent[] = [];
  /** The bodies that the operator approved and that have not arrived. */
  readonly approved: string[] = [];
  readonly asked: string[] = [];
  /** Odd orders have no key, so their caller retries them only while they wait. */
  readonly givenUp = new Set<number>();
  readonly faults: string[] = [];
  store = memoryStore();
  backup?: Uint8Array<ArrayBuffer>[];
  appendsLeft = Number.POSITIVE_INFINITY;
  stored: Record<string, unknown> = {};
  vault!: Awaited<ReturnType<typeof openVault>>;
  readonly origin: string;

  constructor(origin: string) {
    this.origin = origin;
  }

  /** A crash is an append that fails with all after it. A restore is reported as a folder's marks would report it. */
  async open(restore?: Restore) {
    this.appendsLeft = Number.POSITIVE_INFINITY;
    const store: Store = {
      open: async () => {
        const opened = await this.store.open();
        const { append } = opened;
        const dying: typeof append = (entries) =>
          this.appendsLeft-- > 0 ? append(entries) : Promise.reject(new Error("Killed"));
        return Object.assign(opened, { restore, append: dying });
      },
    };
    const charge = { mutating: true as const, run: (sent: any) => this.receive(sent) };
    this.vault = await openVault({ store, services: { price: () => 7, charge } });
    for (const key of ["sum", "fee"])
      this.stored[key] = await this.vault.run("shop.get", { key }).then(
        ({ result }) => result,
        () => null,
      );
  }

  receive(sent: Sent, body?: string) {
    const { order, name, sum } = sent;
    const fault = (what: string) => this.faults.push(`${JSON.stringify(sent)} ${what}`);
    if (this.arrivals.some((other) => other.order === order && other.name === name)) fault("came twice");
    if (name === "pay" && (sum ?? null) !== this.stored.sum) fault("is no longer asked for");
    if (body && !this.approved.includes(body)) fault("was not approved");
    else if (body) this.approved.splice(this.approved.indexOf(body), 1);
    this.arrivals.push(sent);
    return null;
  }

  async call(order: number, crashAfter: number | undefined, take: () => Promise<unknown>) {
    this.appendsLeft = crashAfter ?? Number.POSITIVE_INFINITY;
    const ended: any = await take().catch((error) => error);
    this.appendsLeft = Number.POSITIVE_INFINITY;
    if (!/^approval_/.test(ended.code)) this.givenUp.add(order);
    if (ended.code === "approval_required" && !this.asked.includes(ended.data.id)) this.asked.push(ended.data.id);
    if (ended.code === "approval_stale") expect(this.vault.approval(ended.data.id)?.status).not.toBe("approved");
    if (ended.code) expect(ended.code).not.toMatch(/internal_error|effect_mismatch/);
    else if (ended.entry.input.retries)
      expect(this.vault.approval(ended.entry.input.retries.approval)?.status).not.toBe("approved");
    if (this.vault.mode !== "open") {
      await this.vault.close();
      await this.open();
    }
    return ended;
  }

  async detailOf(id: string) {
    return decodeJson<any>(await this.vault.blob(this.vault.approval(id)!.change.detail));
  }

  async apply({ kind, order, pick, crashAfter, key, value, body }: any) {
    const { vault } = this;
    const pending = vault.approvals().filter(({ status }) => status === "pending" || kind === "reject");
    const decided = pending[pick % pending.length]?.id;
    const grant = { dappId: "shop", capabilities: ["network.request"] };
    if (kind === "run" && !(order % 2 && this.givenUp.has(order))) {
      const options = order % 2 ? {} : { idempotencyKey: `order ${order}` };
      await this.call(order, crashAfter, () => vault.run("shop.run", { order }, options));
    }
    if (kind === "approve" && decided) {
      await vault.approve(decided);
      this.approved.push((await this.detailOf(decided)).change.text);
    }
    if (kind === "resume") await this.resume(pick, crashAfter);
    if (kind === "reject" && decided) await vault.reject(decided);
    if (kind === "write") this.stored[key] = value;
    if (kind === "write") await vault.run("shop.set", { [key]: value });
    if (kind === "upgrade") await vault.install(shop(this.origin, body), { grant: true });
    if (kind === "revoke" || kind === "grant") await vault.run(`system.${kind}`, grant);
    if (kind === "backup") this.backup = [...this.store.log];
    if (kind === "restore" && this.backup) await this.restore(this.backup);
  }

  /** Most resumes are of an approved request, and the rest of any that was ever asked. */
  async resume(pick: number, crashAfter?: number) {
    const ready = this.vault.approvals().flatMap(({ id, status }) => (status === "approved" ? [id] : []));
    const ids = pick % 4 && ready.length > 0 ? ready : this.asked.filter((id) => this.vault.approval(id));
    const id = ids[pick % ids.length];
    if (!id) return;
    const { order } = (await this.detailOf(id)).intent.payload;
    const first = await this.call(order, crashAfter, () => this.vault.resume(id));
    if (crashAfter !== undefined || !["used", "stale"].includes(this.vault.approval(id)!.status)) return;
    const count = this.arrivals.length;
    const second: any = await this.vault.resume(id).catch((error) => error);
    expect([second.code, second.receipt, this.arrivals.length]).toEqual([first.code, first.receipt, count]);
  }

  async restore(backup: Uint8Array<ArrayBuffer>[]) {
    await this.vault.close();
    const changes = this.store.log.flatMap((bytes) => {
      const { receipt, input } = decodeJson<any>(bytes);
      const isKeyed = receipt.intent === "system.dispatched" && input.payload.run.idempotencyKey;
      const isLost = receipt.sequence >= backup.length && (isKeyed || receipt.intent === "system.reserve");
      return isLost ? [{ operation: receipt.sequence, actor: input.actor, run: input.payload.run }] : [];
    });
    Object.assign(this.store, { log: [...backup], snapshot: undefined });
    for (const order of [1, 3]) this.givenUp.add(order);
    await this.open({ sign: "the test restored it", changes, recorded: async () => {} });
  }
}

test("no change arrives twice, unapproved or no longer asked for, and every history verifies", {
  timeout: 0,
}, async () => {
  let world: World;
  let posts = 0;
  const site = await testServer(({ method, body }) => {
    if (method === "POST") world.receive(JSON.parse(body.toString()), body.toString());
    posts += Number(method === "POST");
    return "Done";
  });
  const histories = fc.asyncProperty(
    program,
    fc.array(command, { minLength: 30, maxLength: 50 }),
    async (body, commands) => {
      world = new World(site.origin);
      await world.open();
      try {
        await world.vault.allow(site.origin);
        await world.apply({ kind: "upgrade", body });
        for (const key of ["sum", "fee"]) await world.apply({ kind: "write", key, value: 0 });
        for (const each of commands) {
          await world.apply(each);
          expect(world.faults).toEqual([]);
        }
        expect((await world.vault.verify()).failure).toBeUndefined();
      } finally {
        await world.vault.close();
      }
    },
  );
  await fc.assert(histories, { numRuns, seed, endOnFailure: true });
  expect(posts).toBeGreaterThan(0);
});
