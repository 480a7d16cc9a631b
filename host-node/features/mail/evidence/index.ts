// The package exports `evidenceOf`, so every program loads this file. It imports nothing else of mail.

import { failure } from "../../../../host-shared/base/errors/failure.ts";
import type { Vault } from "../../../../host-shared/vault/vault.ts";
import type { Evidence } from "./records/contract.ts";

const loaders = new WeakMap<Vault, () => Promise<Evidence>>();

/**
 * The evidence of a vault that was opened in Node, for code that adds messages or follows them.
 * @example const { added } = await (await evidenceOf(vault)).add({ source: "crm/notes", messages, complete: true });
 */
export async function evidenceOf(vault: Vault): Promise<Evidence> {
  const load = loaders.get(vault);
  if (!load) throw failure("unsupported", { feature: "Evidence in this vault" });
  return load();
}

/** @internal */
export function attachEvidence(vault: Vault, load: () => Promise<Evidence>): void {
  loaders.set(vault, load);
}
