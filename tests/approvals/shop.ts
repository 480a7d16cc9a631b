import { onTestFinished } from "vitest";
import { openVault, type RunOptions } from "../../host-node/entries/index.ts";
import { memoryStore } from "../support/memory-store.ts";
import { testServer } from "../support/test-server.ts";

const CAPABILITIES = ["storage.read", "storage.write", "network.request", "web", "service.price", "service.charge"];
const FORM = '<form method="post" action="/pay"><label>Sum <input name="sum"></label><button>Pay</button></form>';

/** The dApp `shop`. `shop.set` stores its payload's members, and `shop.get` reads one. `shop.run` runs the body. */
export function shop(origin: string, body: string, version = "1.0.0") {
  const intents = {
    "shop.run": {},
    "shop.set": { requires: ["storage.write"] },
    "shop.get": { requires: ["storage.read"] },
  };
  const source = `export async function run({ action, payload }, ctx) {
    const origin = ${JSON.stringify(origin)};
    const read = (key) => ctx.storage.read(key);
    const post = (body, path = "/pay") => ctx.network.request({ url: origin + path, method: "POST", body });
    const charge = (sum) => ctx.call("charge", { sum });
    if (action === "shop.get") return (await read(payload.key)) ?? null;
    if (action === "shop.set") {
      for (const [key, value] of Object.entries(payload)) await ctx.storage.write(key, value);
      return null;
    }
    ${body}
  }`;
  return { manifest: { id: "shop", name: "Shop", version, capabilities: CAPABILITIES, intents }, source };
}

/** A vault with that dApp, a site that it may only read, and a `charge` service that counts. It must verify at the end. */
export async function openShop(body: string) {
  const site = await testServer(() => FORM);
  const charges: { sum: number; callId: string }[] = [];
  const services = {
    price: () => 7,
    charge: { mutating: true as const, run: ({ sum }: any, { callId }: any) => charges.push({ sum, callId }) },
  };
  const store = memoryStore();
  const rig = {
    site,
    charges,
    store,
    vault: await openVault({ store, services }),
    posts: () => site.requests.filter(({ method }) => method === "POST").map(({ body }) => body.toString()),
    install: (body: string, version?: string) => rig.vault.install(shop(site.origin, body, version), { grant: true }),
    set: (values: object) => rig.vault.run("shop.set", values),
    get: async (key: string) => (await rig.vault.run("shop.get", { key })).result,
    /** Resolves to the step or to the error. */
    run: (options?: RunOptions): Promise<any> => rig.vault.run("shop.run", {}, options).catch((error) => error),
    resume: (id: string): Promise<any> => rig.vault.resume(id).catch((error) => error),
    /** Runs the dApp until it waits, and approves that. */
    async approved(options?: RunOptions): Promise<string> {
      const { id } = (await rig.run(options)).data;
      await rig.vault.approve(id);
      return id;
    },
    async restart() {
      await rig.vault.close();
      rig.vault = await openVault({ store, services });
    },
  };
  await rig.vault.allow(site.origin);
  await rig.install(body);
  onTestFinished(async () => {
    const { failure } = await rig.vault.verify();
    await rig.vault.close();
    if (failure) throw new Error(JSON.stringify(failure));
  });
  return rig;
}
