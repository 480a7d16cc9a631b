import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { invalidInput } from "../../../../host-shared/base/errors/failure.ts";
import type { PrivateStore } from "../../../../host-shared/base/ports.ts";
import { isObject, type Json, type JsonObject } from "../../../../host-shared/base/values/json.ts";
import { checkInput } from "../../../../host-shared/catalog/fields.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import { CONCEALED, concealingService } from "../../../../host-shared/net/services/concealing-service.ts";
import { cancellation } from "../../../../host-shared/runtime/pipeline/queues.ts";
import type { Service } from "../../../../host-shared/runtime/pipeline/service.ts";
import { ProviderConnection } from "./connection.ts";
import { addFields, pinFields, removeFields } from "./fields.ts";
import { type Code, readCode, shippedHash } from "./pinned-code.ts";
import { type Registration, readRegistry, writeRegistry } from "./registry.ts";

const NAME = /^[a-z][a-z\d_-]{0,39}$/;
const MAX_PROVIDERS = 32;

/** Serves `provider.add`, `provider.pin` and `provider.remove`. A daemon follows those steps, and runs the providers. */
export function createProviderService(store: PrivateStore, vaultFolder?: string): Service {
  async function find(name: string): Promise<{ found?: Registration; others: Registration[] }> {
    const all = await readRegistry(store);
    return { found: all.find((each) => each.name === name), others: all.filter((each) => each.name !== name) };
  }

  return concealingService("providers", {
    "provider.add": {
      fields: Object.keys(addFields.shape),
      // A setting may be a credential that was given in the wrong place.
      recorded: ({ settings, secrets, ...rest }) => ({ ...rest, settings: keysOf(settings), secrets: keysOf(secrets) }),
      async perform(given, { signal }) {
        const { name, settings = {}, secrets = {}, ...input } = checkInput(addFields, given);
        if (!NAME.test(name))
          throw invalidInput("name", "must be up to 40 small letters, digits and dashes, a letter first");
        const { found, others } = await find(name);
        if (found && !input.replace) throw invalidInput("name", `${name} is taken. Choose another, or give --replace`);
        if (others.length >= MAX_PROVIDERS) {
          throw failure("limit_exceeded", { what: "The number of providers", limit: MAX_PROVIDERS });
        }
        const path = input.path && resolve(input.path);
        const folder = input.folder && (await checkFolder(input.folder, vaultFolder));
        const code = await codeToPin(name, path, input.hash);
        const registration = { name, path, hash: code.hash, settings, secrets, folder };
        const accounts = await tryOut(new ProviderConnection(code, registration), signal);
        await writeRegistry(store, [...others, registration]);
        return { ...pinned(name, code), accounts };
      },
    },
    "provider.pin": {
      fields: Object.keys(pinFields.shape),
      recorded: (given) => given,
      async perform(given) {
        const { name, hash } = checkInput(pinFields, given);
        const { found, others } = await find(name);
        if (!found) throw failure("not_found", { what: `provider ${name}` });
        const code = await codeToPin(name, found.path, hash);
        await writeRegistry(store, [...others, { ...found, hash: code.hash }]);
        return pinned(name, code);
      },
    },
    "provider.remove": {
      fields: Object.keys(removeFields.shape),
      recorded: (given) => given,
      async perform(given) {
        const { name } = checkInput(removeFields, given);
        const { found, others } = await find(name);
        if (!found) throw failure("not_found", { what: `provider ${name}` });
        await writeRegistry(store, others);
        return { name };
      },
    },
  });
}

const keysOf = (values: Json | undefined): JsonObject | undefined =>
  isObject(values) ? Object.fromEntries(Object.keys(values).map((key) => [key, CONCEALED])) : undefined;

const pinned = (name: string, { hash, manifest }: Code): JsonObject => ({ name, hash, manifest });

async function codeToPin(name: string, path: string | undefined, expected?: string): Promise<Code> {
  const code = await readCode(name, path, path ? undefined : await shippedHash());
  if (expected === undefined || expected.toLowerCase() === code.hash) return code;
  throw failure("provider_rejected", { name, problem: `Its hash is ${code.hash}, and not the one that was given` });
}

/** So that a wrong password is heard of at once, and replaces nothing. */
async function tryOut(connection: ProviderConnection, signal: AbortSignal): Promise<Json> {
  signal.addEventListener("abort", () => connection.close());
  try {
    signal.throwIfAborted();
    await connection.hello();
    await connection.checkHealth();
    return await connection.accounts();
  } catch (error) {
    throw signal.aborted ? cancellation(signal) : error;
  } finally {
    await connection.close();
  }
}

async function checkFolder(given: string, vaultFolder?: string): Promise<string> {
  const folder = await realpath(`${given}/`).catch(() => "");
  // Node reads these two as a wildcard and a separator.
  if (!/^[^*,]+$/.test(folder))
    throw invalidInput("folder", "must be a folder that exists, with no * or comma in its path");
  const holds = (outer: string, inner: string): boolean => `${inner}/`.startsWith(outer.replace(/\/?$/, "/"));
  const vault = vaultFolder && (await realpath(vaultFolder));
  if (vault && (holds(folder, vault) || holds(vault, folder)))
    throw invalidInput("folder", "must lie apart from the vault");
  return folder;
}
