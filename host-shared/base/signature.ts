// The one rule for Ed25519 signatures. Verifiers disagree on small-order and non-canonical points, so those are refused
// here, before the host's own check. docs/protocol.md states the rule.

import type { Platform } from "./ports.ts";
import type { Receipt } from "./values/entry.ts";
import { fromHex } from "./values/hex.ts";
import type { Hash } from "./values/json.ts";

const FIELD_PRIME = 2n ** 255n - 19n;
const GROUP_ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const ORDER_EIGHT_Y = 0x7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7n;

/** The y coordinates of the eight points whose order divides 8. */
const SMALL_ORDER = [0n, 1n, FIELD_PRIME - 1n, ORDER_EIGHT_Y, FIELD_PRIME - ORDER_EIGHT_Y];

/** The 32 bytes at an offset, as a number. */
function littleEndian(bytes: Uint8Array, offset: number): bigint {
  const view = new DataView(bytes.buffer, bytes.byteOffset + offset);
  let value = 0n;
  for (let at = 24; at >= 0; at -= 8) value = (value << 64n) | view.getBigUint64(at, true);
  return value;
}

function startsWithStrongPoint(bytes: Uint8Array): boolean {
  const y = BigInt.asUintN(255, littleEndian(bytes, 0));
  return y < FIELD_PRIME && !SMALL_ORDER.includes(y);
}

const isHex = (text: unknown, digits: number): boolean =>
  typeof text === "string" && text.length === digits && /^[0-9a-f]*$/.test(text);

/** A log has one key, so it is checked once. */
let strongKey: string | symbol = Symbol();

/** Whether `signature` is the key's, over the 32 bytes of `hash`. All three are lower-case hex. */
export async function isSigned(platform: Platform, publicKey: string, hash: Hash, signature: string): Promise<boolean> {
  if (publicKey !== strongKey && !(isHex(publicKey, 64) && startsWithStrongPoint(fromHex(publicKey)))) return false;
  strongKey = publicKey;
  if (!isHex(hash, 64) || !isHex(signature, 128)) return false;
  const bytes = fromHex(signature);
  const wellFormed = startsWithStrongPoint(bytes) && littleEndian(bytes, 32) < GROUP_ORDER;
  return wellFormed && platform.verifyEd25519(publicKey, fromHex(hash), bytes);
}

export const hasGoodSignature = (platform: Platform, receipt: Receipt): Promise<boolean> =>
  isSigned(platform, receipt.publicKey, receipt.receiptHash, receipt.signature);
