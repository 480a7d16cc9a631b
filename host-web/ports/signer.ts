import type { OpenStore, Signer } from "../../host-shared/base/ports.ts";
import { fromHex, toHex } from "../../host-shared/base/values/hex.ts";
import type { Bytes } from "../../host-shared/base/values/json.ts";
import { webEntropy } from "./crypto/platform.ts";
import type { KeyHolder } from "./store/indexeddb-store.ts";

/** RFC 8410's wrapping of a 32-byte Ed25519 seed. */
const PKCS8_PREFIX = "302e020100300506032b657004220420";

function ifUnsupported(error: Error): undefined {
  if (error.name !== "NotSupportedError") throw error;
}

const signingWith =
  (key: CryptoKey): Signer["sign"] =>
  async (message) =>
    new Uint8Array(await crypto.subtle.sign("Ed25519", key, message));

/**
 * Signs with a 32-byte private key, given as hex.
 * @example const vault = await openVault({ name: "notes", signer: await signerFromKey(key) });
 */
export async function signerFromKey(privateKey: string): Promise<Signer> {
  const { getPublicKeyAsync, signAsync } = await import("@noble/ed25519");
  const seed = fromHex(privateKey);
  const publicKey = toHex(await getPublicKeyAsync(seed));
  const key = await crypto.subtle
    .importKey("pkcs8", fromHex(PKCS8_PREFIX + privateKey), "Ed25519", false, ["sign"])
    .catch(ifUnsupported);
  return { publicKey, sign: key ? signingWith(key) : (message: Bytes) => signAsync(message, seed) };
}

/** The vault's own key, which is made while the log is still empty. */
export async function storedSigner(store: OpenStore & Partial<KeyHolder>): Promise<Signer | undefined> {
  const held = await heldSigner(store);
  if (held || store.length > 0 || store.damage) return held;
  const pair = store.saveKey && (await crypto.subtle.generateKey("Ed25519", false, ["sign"]).catch(ifUnsupported));
  await (pair ? store.saveKey?.(pair as CryptoKeyPair) : store.private.set("key", toHex(webEntropy(32))));
  return heldSigner(store);
}

async function heldSigner(store: OpenStore & Partial<KeyHolder>): Promise<Signer | undefined> {
  const pair = await store.loadKey?.();
  if (pair) {
    const publicKey = toHex(new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey)));
    return { publicKey, sign: signingWith(pair.privateKey) };
  }
  const key = await store.private.get("key");
  return key === undefined ? undefined : signerFromKey(key.trim());
}
