// Spoils logs and exports as someone who knows their formats would: with CRCs, sizes and, given the key, signatures mended.

import { signerFromKey } from "../../host-node/ports/system/signer.ts";
import { encodeFrames } from "../../host-shared/base/frames.ts";
import { bodiesOf, canonical, hash, State, without } from "../support/independent-verifier.ts";
import { PRIVATE_KEY, sha256 } from "./sample.ts";

export const entriesOf = (log: Uint8Array): any[] =>
  [...bodiesOf(log)].map((body) => JSON.parse(Buffer.from(body).toString()));

export const logOf = (entries: unknown[]) =>
  Buffer.from(encodeFrames(entries.map((entry) => Buffer.from(canonical(entry)))));

/** Mends an entry's own hashes, which takes no key. */
export function rehash({ input, outcome, receipt }: any): void {
  Object.assign(receipt, { inputHash: hash(input), resultHash: hash(outcome) });
  receipt.receiptHash = hash(without(receipt, "receiptHash", "signature"));
}

export function sign({ receipt }: any, key = PRIVATE_KEY): void {
  const signature = signerFromKey(key).sign(Buffer.from(receipt.receiptHash, "hex")) as Uint8Array;
  receipt.signature = Buffer.from(signature).toString("hex");
}

/** What a key's holder can do: make any list of entries into a chain with true hashes, roots and signatures. */
export function resign(entries: any[], key = PRIVATE_KEY): any[] {
  const { publicKey } = signerFromKey(key);
  const state = new State();
  for (const [sequence, entry] of entries.entries()) {
    const previousReceiptHash = entries[sequence - 1]?.receipt.receiptHash ?? null;
    Object.assign(entry.receipt, {
      sequence,
      publicKey,
      previousReceiptHash,
      previousStateRoot: state.root(publicKey),
    });
    rehash(entry);
    state.advance(entry.receipt, entry.outcome.writes);
    entry.receipt.nextStateRoot = state.root(publicKey);
    rehash(entry);
    sign(entry, key);
  }
  return entries;
}

function reader(bytes: Buffer) {
  let at = 0;
  const take = (size: number) => {
    at += size;
    return bytes.subarray(at - size, at);
  };
  return { take, position: () => at };
}

const MAGIC = "counterfoil export 1\n";

export type Parts = { witness: Buffer; entries: any[]; blobs: Map<string, Buffer>; contents: any };

/** Reads an export as docs/verifying.md describes it. */
export function unpack(file: Buffer): Parts {
  const [contents] = entriesOf(file.subarray(-4 - file.readUInt32BE(file.length - 4), -4));
  const { take } = reader(file.subarray(MAGIC.length));
  const { sizes } = contents;
  const [witness, log, bodies, index] = [
    take(sizes.witness),
    take(sizes.entries),
    take(sizes.blobs),
    take(sizes.index),
  ];
  const blobs = new Map<string, Buffer>();
  for (let record = 0, start = 0; record < index.length; record += 40) {
    const end = Number(index.readBigUInt64BE(record + 32));
    blobs.set(index.toString("hex", record, record + 32), Buffer.from(bodies.subarray(start, end)));
    start = end;
  }
  return { witness: Buffer.from(witness), entries: entriesOf(log), blobs, contents };
}

export function repack(file: Buffer, change: (parts: Parts) => unknown): Buffer {
  const parts = unpack(file);
  const stated = parts.contents.sizes;
  change(parts);
  const names = [...parts.blobs.keys()].sort();
  let end = 0;
  const records = names.map((name) => {
    end += parts.blobs.get(name)!.length;
    return name + end.toString(16).padStart(16, "0");
  });
  const sections = {
    witness: parts.witness,
    entries: logOf(parts.entries),
    blobs: Buffer.concat(names.map((name) => parts.blobs.get(name)!)),
    index: Buffer.from(records.join(""), "hex"),
  };
  if (parts.contents.sizes === stated) {
    for (const [name, { length }] of Object.entries(sections)) stated[name] = length;
  }
  const contents = encodeFrames([Buffer.from(JSON.stringify(parts.contents))]);
  const trailer = Buffer.alloc(4);
  trailer.writeUInt32BE(contents.length);
  return Buffer.concat([Buffer.from(MAGIC), ...Object.values(sections), contents, trailer]);
}

/** Every witness that differs from this one by hiding one value, or one subtree, behind its true hash. */
export function narrowings(witness: Buffer): Buffer[] {
  const digest = (...parts: Uint8Array[]) => Buffer.from(sha256(Buffer.concat(parts)), "hex");
  const found: Buffer[] = [];
  const { take, position } = reader(witness);
  const sized = () => take(take(4).readUInt32BE());
  const replace = (start: number, ...node: Uint8Array[]) =>
    found.push(Buffer.concat([witness.subarray(0, start), ...node, witness.subarray(position())]));

  function node(): Buffer {
    const start = position();
    const [kind] = take(1);
    if (kind === 2) return digest(Buffer.of(2));
    if (kind === 4) return take(32);
    let hashed: Buffer;
    if (kind === 1) hashed = digest(Buffer.of(1), take(2), node(), node());
    else {
      const address = sized();
      const sizedAddress = witness.subarray(start + 1, position());
      const valueHash = kind === 0 ? digest(sized()) : take(32);
      if (kind === 0) replace(start, Buffer.of(3), sizedAddress, valueHash);
      hashed = digest(Buffer.of(0), valueHash, address);
    }
    replace(start, Buffer.of(4), hashed);
    return hashed;
  }
  node();
  node();
  return found;
}
