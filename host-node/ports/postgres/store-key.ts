import { hash, hkdfSync } from "node:crypto";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Signer } from "../../../host-shared/base/ports.ts";

/** 32 random bytes: as they are, in hex, or in base64. */
export type StoreKey = Uint8Array | string;

export const KEY_BYTES = 32;
export const KEY_VARIABLE = "COUNTERFOIL_STORE_KEY";

/** `path` names the key in an error, which never shows it. */
export function parseKey(key: StoreKey, path: string): Buffer {
  const text = typeof key === "string" ? key.trim() : "";
  if (/^[0-9a-f]{64}$/i.test(text)) return Buffer.from(text, "hex");
  if (/^[\w+/-]{43}=?$/.test(text)) return Buffer.from(text, "base64");
  if (key instanceof Uint8Array && key.length === KEY_BYTES) return Buffer.from(key);
  const problem = "must be 32 random bytes: as they are, in hex, or in base64. Make one with: openssl rand -hex 32";
  throw failure("invalid_input", { path, problem });
}

/**
 * A key that only the signer's holder can make again, since an Ed25519 signature follows from its key and message. All
 * else that a vault signs is the hash of JSON or of a checkpoint, so this signature is never shown.
 */
export async function keyFromSigner(signer: Signer, vaultId: string): Promise<Buffer> {
  const signature = await signer.sign(hash("sha256", `counterfoil store key\n${vaultId}`, "buffer"));
  return Buffer.from(hkdfSync("sha256", signature, "", "counterfoil store key", KEY_BYTES));
}
