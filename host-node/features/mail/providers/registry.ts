import type { PrivateStore } from "../../../../host-shared/base/ports.ts";
import type { Hash } from "../../../../host-shared/base/values/json.ts";
import type { Setup } from "./contract/provider.ts";

const STORED_AS = "providers";

/** Without a path, it is the built-in mail provider. */
export type Registration = Omit<Setup, "protocol"> & { name: string; path?: string; hash: Hash };

/** They describe one machine and hold credentials, so they live in the private store. */
export async function readRegistry(store: PrivateStore): Promise<Registration[]> {
  return JSON.parse((await store.get(STORED_AS)) ?? '{"providers":[]}').providers;
}

export function writeRegistry(store: PrivateStore, providers: Registration[]): Promise<void> {
  return store.set(STORED_AS, JSON.stringify({ providers }));
}
