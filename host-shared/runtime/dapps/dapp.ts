// Types for dApp authors, published as `counterfoil/dapp`.

import type { Actor } from "../../base/values/entry.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";

export type { IntentDeclaration, Manifest } from "../../base/values/manifest.ts";
export type { Region, Shape, Widget, WidgetType } from "../../base/values/widgets.ts";
export type { Actor, Json, JsonObject };

/**
 * What `run` is asked to do. Give it each action's payload, and a `switch` on `action` narrows `payload`.
 * @example export async function run({ action, payload }: Intent<{ "tally.add": { by: number } }>, ctx: Context) {}
 */
export type Intent<Payloads = Record<string, Json>> = {
  [Action in keyof Payloads]: { action: Action; payload: Payloads[Action] };
}[keyof Payloads];

/** A dApp's way to everything. At run time it has only the parts that the manifest declares. */
export interface Context {
  readonly storage: Storage;
  readonly identity: { readonly publicKey: string; readonly actor: Readonly<Actor>; readonly dappId: string };
  readonly network: { request(request: NetworkRequest): Promise<NetworkResponse> };
  readonly web: Record<"open" | "observe" | "act", Effect>;
  readonly evidence: Record<"search", Effect> & Record<string, Effect>;
  readonly model: Record<string, Effect>;
  /** Calls an embedder's service, under the capability `service.NAME`. */
  call<Result = Json>(name: string, request?: Json): Promise<Result>;
}

/** The dApp's own key space. Writes take effect only if the step succeeds. */
export interface Storage {
  /** The value, deeply frozen, or undefined if the key is absent. */
  read<Value = Json>(key: string): Promise<Value | undefined>;
  write(key: string, value: Json): Promise<void>;
  delete(key: string): Promise<void>;
  /**
   * In the order of the keys' UTF-8 bytes.
   * @example const next = await ctx.storage.list("note/", { after: last.key, limit: 50 });
   */
  list<Value = Json>(prefix?: string, range?: { after?: string; limit?: number }): Promise<Stored<Value>[]>;
}

export type Stored<Value = Json> = { readonly key: string; readonly value: Value };

/** A call to a service, which takes and gives what the action of that name does. */
export type Effect = <Result = JsonObject>(request?: JsonObject) => Promise<Result>;

export type NetworkRequest = { url: string; method?: string; headers?: Record<string, string>; body?: Json };

/** A body that is not text comes as base64. */
export type NetworkResponse = {
  url: string;
  status: number;
  headers: Record<string, string>;
  body: string;
  encoding?: "base64";
};

/** What a call on `ctx` rejects with. A dApp's own error may carry the same two members. */
export interface CodedError extends Error {
  code: string;
  data: JsonObject;
}
