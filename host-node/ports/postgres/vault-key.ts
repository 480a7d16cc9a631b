// Each vault's private values are encrypted under a key of its own, which is encrypted under the embedder's. So changing the
// embedder's key rewrites one row.

import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Signer } from "../../../host-shared/base/ports.ts";
import { PATIENCE_MS, type PostgresDatabase } from "./database.ts";
import { decrypt, encrypt } from "./encryption.ts";
import { keyFromSigner } from "./store-key.ts";

/** The row of counterfoil.private that holds the vault's key. The values' names there are hex. */
export const KEY_ROW = "vault key";

const FIND = `
SELECT encode(sealed, 'hex') FROM counterfoil.private JOIN counterfoil.vaults ON id = vault
WHERE vaults.name = $1 AND private.name = '${KEY_ROW}'`;

/** All that the embedder gave which may unlock a vault. */
export type Keys = { key?: Buffer; previousKey?: Buffer; signer?: Signer };

/** `isCurrent` is false if it is encrypted under something other than `key`. */
export type VaultKey = { bytes: Buffer; isCurrent: boolean };

/** Undefined if the vault has none yet. Rejects if nothing given opens it. */
export async function findVaultKey(
  database: PostgresDatabase,
  vaultId: string,
  keys: Keys,
): Promise<VaultKey | undefined> {
  const [[encrypted] = []] = await database.queued({ text: FIND, values: [vaultId] }, PATIENCE_MS.brief);
  if (encrypted === undefined) return undefined;
  const { key, previousKey, signer } = keys;
  const openWith = (outer?: Buffer) => outer && decrypt(outer, [vaultId, KEY_ROW], Buffer.from(encrypted, "hex"));
  const current = openWith(key);
  const bytes = current ?? openWith(previousKey) ?? openWith(signer && (await keyFromSigner(signer, vaultId)));
  if (!bytes) throw failure(key || signer ? "store_key_wrong" : "store_key_required", { vault: vaultId });
  return { bytes, isCurrent: current !== undefined };
}

export async function encryptVaultKey(bytes: Buffer, vaultId: string, { key, signer }: Keys): Promise<Buffer> {
  const outer = key ?? (signer && (await repeatableKey(signer, vaultId)));
  if (!outer) throw failure("store_key_required", { vault: vaultId });
  return encrypt(outer, [vaultId, KEY_ROW], bytes);
}

/** Some signers add randomness to their signatures, and what was encrypted under one of those would be lost. */
async function repeatableKey(signer: Signer, vaultId: string): Promise<Buffer | undefined> {
  const [first, second] = await Promise.all([keyFromSigner(signer, vaultId), keyFromSigner(signer, vaultId)]);
  return first.equals(second) ? first : undefined;
}
