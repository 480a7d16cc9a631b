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
import { CounterfoilError, type DApp, type HostServices, openVault, ServiceError, type Vault } from "counterfoil";

const [folder = "vaults", port = "8080"] = process.argv.slice(2);
const PRICES = new Map(Object.entries({ tea: 450, coffee: 700 }));
const MAX_BODY = 1 << 20;
const GRANTED = ["storage.read", "storage.write", "service.price", "service.charge"];

const servicesFor = (tenant: string): HostServices => ({
  price({ item }) {
    if (!PRICES.has(item)) throw new ServiceError("not_stocked", "That is not for sale.");
    return PRICES.get(item);
  },
  charge: {
    mutating: true,
    run({ cents }, { callId }) {
      if (!Number.isInteger(cents) || cents < 0) throw new ServiceError("bad_amount", "That is not an amount.");
      console.log(`Charged ${tenant} ${cents} cents, as ${callId}`);
    },
  },
});

const vaults = new Map<string, Promise<Vault>>();

function vaultOf(tenant: string): Promise<Vault> {
  const vault = vaults.get(tenant) ?? openVault({ path: join(folder, tenant), services: servicesFor(tenant) });
  vaults.set(tenant, vault);
  vault.catch(() => vaults.delete(tenant));
  return vault;
}

/** Parsing burns no fuel, so it is for the service to bound a body. Undefined if it is too long. */
async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request) {
    length += chunk.length;
    if (length <= MAX_BODY) chunks.push(chunk);
  }
  return length > MAX_BODY ? undefined : new TextDecoder().decode(Buffer.concat(chunks));
}

async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const [, tenant, name = ""] = /^\/([a-z0-9-]{1,40})\/([\w.-]+)$/.exec(request.url ?? "") ?? [];
  if (!tenant) return response.writeHead(404).end();
  const body = await bodyOf(request);
  if (body === undefined) return response.writeHead(413).end();
  const vault = await vaultOf(tenant);

  if (request.method === "GET" && name === "history") return vault.export(Writable.toWeb(response));

  if (request.method === "PUT" && name === "plugin") {
    const plugin = vault.parseJson(body) as DApp;
    const { id, capabilities } = plugin?.manifest ?? {};
    // An install replaces the dApp that has its id, and takes over its storage and grants.
    if (vault.dapps().some(({ builtIn, manifest }) => builtIn && manifest.id === id))
      return response.writeHead(409).end();
    const grant = GRANTED.filter((capability) => Array.isArray(capabilities) && capabilities.includes(capability));
    await vault.install(plugin, { grant });
    return response.end(JSON.stringify({ granted: grant, key: vault.publicKey }));
  }

  // `run` takes any action, so a tenant is held to those of its plug-ins.
  const isOwn = vault.dapps().some(({ builtIn, manifest }) => !builtIn && Object.hasOwn(manifest.intents, name));
  if (request.method !== "POST" || !isOwn) return response.writeHead(404).end();
  const idempotencyKey = request.headersDistinct["idempotency-key"]?.[0];
  const { result, receipt } = await vault.run(name, vault.parseJson(body), { actor: tenant, idempotencyKey });
  return response.end(JSON.stringify({ result, receipt }));
}

const server = createServer((request, response) => {
  serve(request, response).catch((error) => {
    // The cause is for your own logs. A step's code and message are for its tenant.
    console.error(error);
    if (response.headersSent) return void response.destroy();
    const isTenants =
      error instanceof CounterfoilError && (error.receipt || /^(invalid|limit|idempotency)_/.test(error.code));
    response.statusCode = isTenants ? 422 : 500;
    response.end(JSON.stringify(isTenants ? { code: error.code, message: error.message } : {}));
  });
});

server.listen(Number(port), "127.0.0.1", () => console.log(JSON.stringify(server.address())));
process.once("SIGTERM", () => server.close(() => vaults.forEach(async (vault) => void (await vault).close())));
