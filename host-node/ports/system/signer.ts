import { createPrivateKey, createPublicKey, randomBytes, sign } from "node:crypto";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { OpenStore, Signer } from "../../../host-shared/base/ports.ts";

/** RFC 8410's wrapping of a 32-byte Ed25519 seed. */
const PKCS8_PREFIX = "302e020100300506032b657004220420";

/**
 * Signs natively with a 32-byte private key, given as hex.
 * @example const vault = await openVault({ path, signer: signerFromKey(process.env.VAULT_KEY) });
 */
export function signerFromKey(privateKey: string): Signer {
  const seed = String(privateKey).trim();
  if (!/^[0-9a-f]{64}$/i.test(seed))
    throw failure("invalid_input", { path: "The private key", problem: "must be 32 bytes, as 64 hex digits" });
  const key = createPrivateKey({ format: "der", type: "pkcs8", key: Buffer.from(PKCS8_PREFIX + seed, "hex") });
  return {
    publicKey: createPublicKey(key).export({ format: "der", type: "spki" }).subarray(-32).toString("hex"),
    sign(message, queued = 1) {
      // Alone, a signature is quickest here. Under load the thread pool makes it while this thread runs the next step.
      if (queued <= 1) return sign(null, message, key);
      return new Promise((resolve, reject) => {
        sign(null, message, key, (error, signature) => (error ? reject(error) : resolve(signature)));
      });
    },
  };
}

/** The key in the private store, which is made while the log is still empty. */
export async function storedSigner(store: OpenStore): Promise<Signer | undefined> {
  let key = await store.private.get("key");
  if (key === undefined && store.length === 0 && !store.damage) {
    key = randomBytes(32).toString("hex");
    await store.private.set("key", key);
  }
  return key === undefined ? undefined : signerFromKey(key);
}
