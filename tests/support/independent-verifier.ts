// A level 1 verifier written from docs/protocol.md alone. It must import nothing from the product: its worth is that it
// shares no code with what it checks. It is as plain as the page, and makes no attempt at speed.

import * as ed from "@noble/ed25519";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";

const RECEIPT_MEMBERS =
  "capabilitiesDeclared,capabilitiesUsed,codeHash,dappId,inputHash,intent,nextStateRoot,previousReceiptHash," +
  "previousStateRoot,publicKey,receiptHash,resultHash,sequence,signature,timestamp,version";

function must(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Error(what);
}

export function canonical(value: any): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (typeof value === "object" && value !== null) {
    // The default order is by UTF-16 code units.
    const members = Object.keys(value).sort();
    return `{${members.map((key) => `${canonical(key)}:${canonical(value[key])}`).join(",")}}`;
  }
  if (typeof value === "number") must(Number.isSafeInteger(value), "a number is not a safe integer");
  if (typeof value === "string") must(value.isWellFormed(), "a string is not well formed");
  return JSON.stringify(value);
}

export const hash = (value: unknown): string => bytesToHex(sha256(utf8ToBytes(canonical(value))));

export const without = (object: object, ...names: string[]): object =>
  Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));

function crc32(bytes: Uint8Array): number {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

export function* bodiesOf(log: Uint8Array): Generator<Uint8Array> {
  const view = new DataView(log.buffer, log.byteOffset, log.length);
  for (let at = 0; at < log.length; ) {
    must(at + 8 <= log.length, "the log ends in a frame's header");
    const length = view.getUint32(at);
    const body = log.subarray(at + 8, at + 8 + length);
    must(length >= 1 && length <= 16_777_216 && body.length === length, "a frame has a bad length");
    must(crc32(body) === view.getUint32(at + 4), "a frame has a bad CRC");
    yield body;
    at += 8 + length;
  }
}

const littleEndian = (bytes: Uint8Array): bigint => BigInt(`0x${bytesToHex(bytes.toReversed())}`);

/** The page's three conditions. noble's own `verify` multiplies by the cofactor, so the equation is spelt out. */
export function isSigned(publicKey: string, message: Uint8Array, signature: string): boolean {
  const { n: order } = ed.Point.CURVE();
  try {
    const [key, commitment] = [hexToBytes(publicKey), hexToBytes(signature.slice(0, 64))];
    const [A, R] = [ed.Point.fromBytes(key), ed.Point.fromBytes(commitment)];
    const S = littleEndian(hexToBytes(signature.slice(64)));
    if (!/^[0-9a-f]{128}$/.test(signature) || A.isSmallOrder() || R.isSmallOrder() || S >= order) return false;
    const k = littleEndian(sha512(concatBytes(commitment, key, message))) % order;
    return ed.Point.BASE.multiplyUnsafe(S).equals(R.add(A.multiplyUnsafe(k)));
  } catch {
    return false;
  }
}

type Leaf = { address: Uint8Array; valueHash: Uint8Array };

function bitOf({ address }: Leaf, bit: number): number {
  const byte = address[Math.floor(bit / 9)];
  return byte === undefined ? 0 : ((0x100 | byte) >> (8 - (bit % 9))) & 1;
}

function treeHash(leaves: Leaf[], from = 0): Uint8Array {
  const [first] = leaves;
  if (!first) return sha256(Uint8Array.of(2));
  if (leaves.length === 1) return sha256(concatBytes(Uint8Array.of(0), first.valueHash, first.address));
  let bit = from;
  while (leaves.every((leaf) => bitOf(leaf, bit) === bitOf(first, bit))) bit++;
  const half = (side: number): Uint8Array =>
    treeHash(
      leaves.filter((leaf) => bitOf(leaf, bit) === side),
      bit + 1,
    );
  return sha256(concatBytes(Uint8Array.of(1, bit >> 8, bit & 0xff), half(0), half(1)));
}

export class State {
  readonly #dapps = new Map<string, Leaf>();
  readonly #storage = new Map<string, Leaf>();
  #commitment: string | null = null;

  /** Moves past a step, given its receipt with or without the three members that the commitment leaves out. */
  advance(receipt: object, writes: any[]): void {
    for (const write of writes) {
      const tree = write.space === "@dapps" ? this.#dapps : this.#storage;
      const address = `${write.space}\0${write.key}`;
      if (!("value" in write)) tree.delete(address);
      else tree.set(address, { address: utf8ToBytes(address), valueHash: hexToBytes(hash(write.value)) });
    }
    this.#commitment = hash(without(receipt, "nextStateRoot", "receiptHash", "signature"));
  }

  root(identityPublicKey: string): string {
    return hash({
      version: 3,
      identityPublicKey,
      installedDApps: bytesToHex(treeHash([...this.#dapps.values()])),
      storage: bytesToHex(treeHash([...this.#storage.values()])),
      receiptChainCommitment: this.#commitment,
    });
  }
}

function checkEntry(body: Uint8Array, previous: any, state: State): any {
  const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(body);
  const entry = JSON.parse(text);
  const { input, outcome, receipt } = entry;
  must(canonical(entry) === text, "the body is not canonical");
  must(Object.keys(entry).join() === "input,outcome,receipt", "the entry has other members");
  must(Object.keys(receipt).join() === RECEIPT_MEMBERS && receipt.version === 2, "the receipt has other members");

  must(receipt.sequence === (previous ? previous.sequence + 1 : 0), "sequence");
  must(receipt.previousReceiptHash === (previous?.receiptHash ?? null), "previousReceiptHash");
  must(receipt.publicKey === (previous ?? receipt).publicKey, "publicKey");
  must(receipt.timestamp >= (receipt.intent === "system.clock" ? 0 : (previous?.timestamp ?? 0)), "timestamp");
  must(receipt.intent === input.action && (previous || receipt.intent === "system.genesis"), "intent");

  must(receipt.inputHash === hash(input), "inputHash");
  must(receipt.resultHash === hash(outcome), "resultHash");
  must(receipt.receiptHash === hash(without(receipt, "receiptHash", "signature")), "receiptHash");
  must(isSigned(receipt.publicKey, hexToBytes(receipt.receiptHash), receipt.signature), "signature");

  must(receipt.previousStateRoot === state.root(receipt.publicKey), "previousStateRoot");
  state.advance(receipt, outcome.writes);
  must(receipt.nextStateRoot === state.root(receipt.publicKey), "nextStateRoot");
  return receipt;
}

/** `steps` counts those that passed, so with a `problem` it is the first bad step's sequence. */
export function verifyLog(log: Uint8Array): { steps: number; receiptHash?: string; problem?: string } {
  const state = new State();
  let steps = 0;
  let newest: any;
  try {
    for (const body of bodiesOf(log)) {
      newest = checkEntry(body, newest, state);
      steps++;
    }
    must(steps > 0, "the log is empty");
    return { steps, receiptHash: newest.receiptHash };
  } catch (error) {
    return { steps, problem: (error as Error).message };
  }
}
