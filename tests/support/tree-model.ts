import { sha256 } from "@noble/hashes/sha2.js";

const bitAt = (address: Uint8Array, bit: number) => {
  const byte = address[Math.floor(bit / 9)];
  return byte === undefined ? 0 : ((0x100 | byte) >> (8 - (bit % 9))) & 1;
};

/** The protocol page's definition of a tree's hash, word for word and from nothing each time. */
export function treeHash(leaves: { address: Uint8Array; value: Uint8Array }[], from = 0): Uint8Array {
  const [first] = leaves;
  if (!first) return sha256(Uint8Array.of(2));
  if (leaves.length === 1) return sha256(Uint8Array.of(0, ...sha256(first.value), ...first.address));
  let bit = from;
  while (leaves.every(({ address }) => bitAt(address, bit) === bitAt(first.address, bit))) bit++;
  const side = (wanted: number) =>
    treeHash(
      leaves.filter(({ address }) => bitAt(address, bit) === wanted),
      bit + 1,
    );
  return sha256(Uint8Array.of(1, bit >> 8, bit & 255, ...side(0), ...side(1)));
}
