import { concatBytes } from "@noble/hashes/utils.js";
import { fromHex, toHex } from "../../../host-shared/base/values/hex.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";

let lastKey: { hex: string; imported: Promise<CryptoKey | undefined> } | undefined;

export async function verifyEd25519(publicKey: string, message: Bytes, signature: Bytes): Promise<boolean> {
  if (lastKey?.hex !== publicKey) {
    const imported = crypto.subtle.importKey("raw", fromHex(publicKey), "Ed25519", false, ["verify"]);
    lastKey = { hex: publicKey, imported: imported.catch(() => undefined) };
  }
  const key = await lastKey.imported;
  return key ? crypto.subtle.verify("Ed25519", key, signature, message) : verifyInScript(publicKey, message, signature);
}

/** Checks R = [S]B - [k]A. The library's own `verify` multiplies by the cofactor, and so accepts more than the protocol. */
export async function verifyInScript(publicKey: string, message: Bytes, signature: Bytes): Promise<boolean> {
  const { Point } = await import("@noble/ed25519");
  const scalar = (bytes: Uint8Array): bigint => BigInt(`0x${toHex(bytes.toReversed())}`) % Point.CURVE().n;
  const [r, s] = [signature.subarray(0, 32), signature.subarray(32)];
  const k = new Uint8Array(await crypto.subtle.digest("SHA-512", concatBytes(r, fromHex(publicKey), message) as Bytes));
  try {
    const challenge = Point.fromHex(publicKey).multiplyUnsafe(scalar(k));
    return Point.BASE.multiplyUnsafe(scalar(s)).subtract(challenge).toHex() === toHex(r);
  } catch {
    // The key is not a point on the curve.
    return false;
  }
}
