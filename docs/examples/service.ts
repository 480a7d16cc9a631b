// A service that runs its customers' plug-ins, with a vault for each: npx tsx service.ts FOLDER [PORT]
//
//   PUT  /acme/plugin         {manifest, source}
//   POST /acme/checkout.buy   a payload, with an Idempotency-Key header if the request may be repeated
//   GET  /acme/history        an export, for verify.js
//
// It believes the tenant in the path. A real one takes that from its own authentication.

import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { join } from "node:path";
import { Writable } from "node:stream";
import { json } from "node:stream/consumers";
import { CounterfoilError, type DApp, type HostServices, openVault, ServiceError, type Vault } from "counterfoil";

const [folder = "vaults", port = "8080"] = process.argv.slice(2);
const PRICES = new Map(Object.entries({ tea: 450, coffee: 700 }));
const GRANTED = ["storage.read", "storage.write", "service.price", "service.charge"];

const servicesFor = (tenant: string): HostServices => ({
  price({ item }) {
    if (!PRICES.has(item)) throw new ServiceError("not_stocked", "That is not for sale.");
    return PRICES.get(item);
  },
  charge: {
    mutating: true,
    run: ({ cents }, { callId }) => console.log(`Charged ${tenant} ${Number(cents)} cents, as ${callId}`),
  },
});

const vaults = new Map<string, Promise<Vault>>();

function vaultOf(tenant: string): Promise<Vault> {
  const vault = vaults.get(tenant) ?? openVault({ path: join(folder, tenant), services: servicesFor(tenant) });
  vaults.set(tenant, vault);
  vault.catch(() => vaults.delete(tenant));
  return vault;
}

async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const [, tenant, name = ""] = /^\/([a-z0-9-]{1,40})\/([\w.-]+)$/.exec(request.url ?? "") ?? [];
  if (!tenant) return response.writeHead(404).end();
  const vault = await vaultOf(tenant);

  if (request.method === "GET" && name === "history") return vault.export(Writable.toWeb(response));

  if (request.method === "PUT" && name === "plugin") {
    const plugin = (await json(request)) as DApp;
    const grant = GRANTED.filter((capability) => plugin.manifest?.capabilities?.includes(capability));
    await vault.install(plugin, { grant });
    return response.end(JSON.stringify({ granted: grant, key: vault.publicKey }));
  }

  // `run` takes any action, so a tenant is held to those of its plug-ins.
  const isOwn = vault.dapps().some(({ builtIn, manifest }) => !builtIn && Object.hasOwn(manifest.intents, name));
  if (request.method !== "POST" || !isOwn) return response.writeHead(404).end();
  const idempotencyKey = request.headersDistinct["idempotency-key"]?.[0];
  const { result, receipt } = await vault.run(name, await json(request), { actor: tenant, idempotencyKey });
  return response.end(JSON.stringify({ result, receipt }));
}

const server = createServer((request, response) => {
  serve(request, response).catch((error) => {
    // The cause is for your own logs. A step's code and message are for its tenant.
    console.error(error);
    const isTenants = error instanceof CounterfoilError && (error.receipt || error.code.startsWith("invalid_"));
    response.statusCode = isTenants ? 422 : error instanceof SyntaxError ? 400 : 500;
    response.end(JSON.stringify(isTenants ? { code: error.code, message: error.message } : {}));
  });
});

server.listen(Number(port), "127.0.0.1", () => console.log(JSON.stringify(server.address())));
process.once("SIGTERM", () => server.close(() => vaults.forEach(async (vault) => void (await vault).close())));
