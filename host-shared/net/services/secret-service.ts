import { failure, invalidInput } from "../../base/errors/failure.ts";
import type { Actor } from "../../base/values/entry.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";
import { parseWebUrl } from "../../base/web-url.ts";
import type { Service } from "../../runtime/pipeline/service.ts";
import type { CookieJars } from "../cookies/jar.ts";
import { cookiesOfStorageState, itemsOfStorageState } from "../cookies/storage-state.ts";
import { HEADER_NAME, isWiresOwnHeader } from "../http/headers.ts";
import {
  headerOf,
  type Keyring,
  MAX_SECRET_LENGTH,
  SECRET_FIELDS,
  SECRET_KINDS,
  type Secret,
} from "../secrets/keyring.ts";
import { ownerKey } from "../wire/network.ts";
import { CONCEALED, concealingService } from "./concealing-service.ts";

/** A name is part of a placeholder, which two underscores would end. */
const NAME = /^(?!.{65})[A-Za-z](?:_?[A-Za-z\d.-])*$/;
const MAX_SECRETS = 1000;

/** Serves `secret.set`, `secret.remove`, `secret.list` and `secret.importCookies`. */
export function createSecretService(keyring: Keyring, jars: CookieJars): Service {
  return concealingService("secrets", {
    "secret.set": {
      fields: ["name", "origin", "value", "kind", "username", "header", "field"],
      recorded: ({ name, origin, kind, header, field }) => ({
        name,
        origin: typeof origin === "string" ? origin.replace(/[^/]*@|[?#].*/gs, "") : undefined,
        kind,
        header: typeof header === "string" && HEADER_NAME.test(header) ? header : undefined,
        field: SECRET_FIELDS.find((known) => known === field),
        value: CONCEALED,
      }),
      async perform(payload) {
        const [name, secret] = [checkName(payload.name), secretOf(payload)];
        checkFits(name, secret, keyring.named);
        await keyring.set(name, secret);
        return listed([name, secret]);
      },
    },
    "secret.remove": {
      fields: ["name"],
      recorded: (payload) => payload,
      async perform(payload) {
        const name = checkName(payload.name);
        if (!keyring.named.has(name)) throw failure("not_found", { what: `secret ${name}` });
        await keyring.set(name, undefined);
        return { name };
      },
    },
    "secret.list": {
      fields: [],
      recorded: (payload) => payload,
      perform: async () => ({ secrets: [...keyring.named].sort(([a], [b]) => (a < b ? -1 : 1)).map(listed) }),
    },
    "secret.importCookies": {
      fields: ["state", "agent", "session"],
      recorded: ({ agent, session }) => ({ agent, session, state: CONCEALED }),
      async perform({ state, agent, session = "default" }) {
        if (typeof session !== "string") throw invalidInput("session", "must be a session's name");
        if (agent !== undefined && typeof agent !== "string") throw invalidInput("agent", "must be an agent's name");
        const actor: Actor = agent === undefined ? { role: "operator" } : { role: "agent", name: agent };
        const cookies = cookiesOfStorageState(state);
        const jar = await jars.of(ownerKey({ actor, session }));
        const imported = await jar.add(cookies, itemsOfStorageState(state));
        await jar.save();
        const domains = [...new Set(imported.map(({ domain }) => domain))].sort();
        return { imported: imported.length, skipped: cookies.length - imported.length, domains };
      },
    },
  });
}

const listed = ([name, { origin, kind, header, field }]: [string, Secret]): JsonObject => ({
  name,
  origin,
  kind,
  header,
  field,
});

function checkName(name: Json | undefined): string {
  if (typeof name === "string" && NAME.test(name)) return name;
  throw invalidInput(
    "name",
    "must be a letter followed by up to 63 letters, digits, dots, dashes and single underscores",
  );
}

function secretOf({ origin, value, username, header, field: wanted, kind: named }: JsonObject): Secret {
  const implied = header !== undefined ? "header" : username !== undefined ? "basic" : "field";
  const kind = SECRET_KINDS.find((known) => known === (named ?? implied));
  if (!kind) throw invalidInput("kind", `must be one of ${SECRET_KINDS.join(", ")}`);
  if (typeof origin !== "string") throw invalidInput("origin", "is required, such as https://example.org");
  if (typeof value !== "string" || !value || !value.isWellFormed())
    throw invalidInput("value", "must be text, and not empty");
  if (value.length > MAX_SECRET_LENGTH)
    throw failure("limit_exceeded", { what: "The secret", limit: MAX_SECRET_LENGTH, unit: "characters" });
  if (username !== undefined && (kind !== "basic" || typeof username !== "string" || username.includes(":")))
    throw invalidInput("username", "is for a basic secret, and must be text without a colon");
  if (header !== undefined && kind !== "header") throw invalidInput("header", "is for a secret of the kind header");
  const field = SECRET_FIELDS.find((known) => known === wanted);
  if (wanted !== undefined && (!field || kind !== "field"))
    throw invalidInput("field", `is for a secret that fills a field, and must be one of ${SECRET_FIELDS.join(", ")}`);

  const secret = { origin: parseWebUrl(origin, "origin").origin, kind, value };
  if (kind === "field") return { ...secret, field };
  if (kind === "basic") {
    if (username === undefined && !value.includes(":"))
      throw invalidInput("value", "must be user:password, or come with a username");
    return username === undefined ? secret : { ...secret, value: `${username}:${value}` };
  }
  if (!/^[!-~](?:[ -~]*[!-~])?$/.test(value.trim()))
    throw invalidInput("value", "must be one line of ASCII to go in a header");
  if (kind === "bearer") return { ...secret, value: value.trim().replace(/^bearer +/i, "") };
  if (typeof header !== "string" || !HEADER_NAME.test(header) || isWiresOwnHeader(header.toLowerCase()))
    throw invalidInput("header", "must name a header that the wire does not set itself, such as X-Api-Key");
  return { ...secret, header: header.toLowerCase(), value: value.trim() };
}

function checkFits(name: string, secret: Secret, named: ReadonlyMap<string, Secret>): void {
  if (!named.has(name) && named.size >= MAX_SECRETS)
    throw failure("limit_exceeded", { what: "The number of secrets", limit: MAX_SECRETS });
  for (const [other, rival] of named) {
    if (other === name || rival.origin !== secret.origin || !headerOf(secret) || headerOf(rival) !== headerOf(secret))
      continue;
    throw invalidInput(
      "name",
      `would send the same header to ${secret.origin} as ${other}. Replace or remove that secret`,
    );
  }
}
