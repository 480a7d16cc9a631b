// What a caller may say about a step, and its checks.

import { invalidInput } from "../base/errors/failure.ts";
import { checkOptions } from "../base/errors/options.ts";
import type { Actor } from "../base/values/entry.ts";
import type { Limits } from "../base/values/manifest.ts";
import { parseWebUrl } from "../base/web-url.ts";
import type { IntentRequest, RunOptions } from "../runtime/pipeline/intent-request.ts";

/** @internal */
export const OPERATOR: Actor = { role: "operator" };

const RUN_OPTIONS = ["actor", "idempotencyKey", "signal", "deadlineMs", "connection"] as const;

export type { RunOptions };

export type InstallOptions = RunOptions & {
  /** `true` grants all that the manifest declares. */
  grant?: boolean | string[] | undefined;
  limits?: Limits | undefined;
  /** The only origins that the dApp may reach. Without a list, the vault's policy applies. */
  origins?: (string | { origin: string; submit?: boolean })[] | undefined;
};

/** @internal */
export type RunSettings = Pick<IntentRequest, (typeof RUN_OPTIONS)[number]>;

/** @internal */
export function runSettingsOf(options: RunOptions): RunSettings {
  checkOptions(options, RUN_OPTIONS);
  const { idempotencyKey, signal, deadlineMs, connection } = options;
  if (deadlineMs !== undefined && (typeof deadlineMs !== "number" || Number.isNaN(deadlineMs)))
    throw invalidInput("deadlineMs", "must be a number of milliseconds");
  if (connection !== undefined && !(typeof connection?.id === "string" && connection.closed instanceof AbortSignal))
    throw invalidInput("connection", "must have an id, and an AbortSignal as closed");
  return { actor: actorOf(options), idempotencyKey, signal, deadlineMs, connection };
}

/** @internal */
export function requestOf(action: string, payload: unknown, options: RunOptions): IntentRequest {
  return { action, payload, ...runSettingsOf(options) };
}

/** @internal `terms` are for the payload of `system.install`. */
export function installTermsOf(options: InstallOptions): { terms: { limits?: Limits }; caller: RunSettings } {
  checkOptions(options, ["grant", "origins", "limits", ...RUN_OPTIONS]);
  const { grant, limits, origins, ...others } = options;
  if (grant && grant !== true && !Array.isArray(grant))
    throw invalidInput("grant", "must be true or a list of capabilities");
  if (origins !== undefined && !Array.isArray(origins)) throw invalidInput("origins", "must be a list");
  const terms = defined({ grant: grant || undefined, limits, origins: origins?.map(originOf) });
  return { terms, caller: runSettingsOf(others) };
}

/** @internal */
export function defined(members: object): object {
  return Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined));
}

function originOf(given: string | { origin: string; submit?: boolean }): { origin: string; submit: boolean } {
  const allowance = typeof given === "string" ? { origin: given } : given;
  checkOptions(allowance, ["origin", "submit"]);
  return { origin: parseWebUrl(allowance.origin, "origins").origin, submit: allowance.submit ?? false };
}

function actorOf({ actor = OPERATOR }: RunOptions): Actor {
  if (typeof actor === "string") return { role: "agent", name: actor };
  const { role, agent, name = agent } = (actor ?? {}) as Partial<Actor> & { agent?: string };
  if (role) return actor as Actor;
  if (name !== undefined) return { role: "agent", name };
  throw invalidInput("actor", 'must be an agent\'s name, such as "scout", or left out');
}

/** A dApp by its id, or an agent by its name. The agent `*` is every agent. */
export type Grantee = string | { agent: string };

export function grantPayload(grantee: Grantee, capabilities?: string[]): object {
  return defined({ ...(typeof grantee === "string" ? { dappId: grantee } : grantee), capabilities });
}

export function originAndPath(address: string, path?: string): { origin: string; path?: string } {
  const url = parseWebUrl(address, "origin");
  return { origin: url.origin, path: path ?? (url.pathname === "/" ? undefined : url.pathname) };
}
