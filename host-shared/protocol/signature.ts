// The one rule for Ed25519 signatures. Verifiers disagree on small-order and non-canonical points, so those are refused
// here, before the host's own check. docs/protocol.md states the rule.

import type { Platform } from "../ports.ts";
import { fromHex } from "./hex.ts";
import type { Hash } from "./json.ts";

const FIELD_PRIME = 2n ** 255n - 19n;
const GROUP_ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const ORDER_EIGHT_Y = 0x7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7n;

/** The y coordinates of the eight points whose order divides 8. */
const SMALL_ORDER = new Set([0n, 1n, FIELD_PRIME - 1n, ORDER_EIGHT_Y, FIELD_PRIME - ORDER_EIGHT_Y]);

function littleEndian(hex: string): bigint {
  let reversed = "0x";
  for (let at = hex.length - 2; at >= 0; at -= 2) reversed += hex.slice(at, at + 2);
  return BigInt(reversed);
}

function isStrongPoint(encoded: string): boolean {
  const y = BigInt.asUintN(255, littleEndian(encoded));
  return y < FIELD_PRIME && !SMALL_ORDER.has(y);
}

/** Whether `signature` is the key's, over the 32 bytes of `hash`. All three are lower-case hex. */
export async function isSigned(platform: Platform, publicKey: string, hash: Hash, signature: string): Promise<boolean> {
  const wellFormed =
    /^[0-9a-f]{64} [0-9a-f]{64} [0-9a-f]{128}$/.test(`${publicKey} ${hash} ${signature}`) &&
    isStrongPoint(publicKey) &&
    isStrongPoint(signature.slice(0, 64)) &&
    littleEndian(signature.slice(64)) < GROUP_ORDER;
  return wellFormed && platform.verifyEd25519(publicKey, fromHex(hash), fromHex(signature));
}
