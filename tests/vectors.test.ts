import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { nodePlatform } from "../host-node/ports/system/platform.ts";
import { signerFromKey } from "../host-node/ports/system/signer.ts";
import { isSigned } from "../host-shared/base/signature.ts";
import { fromHex, toHex } from "../host-shared/base/values/hex.ts";
import { fromUtf8, utf8 } from "../host-shared/base/values/json.ts";
import { Kernel } from "../host-shared/runtime/kernel/kernel.ts";
import { treeHash } from "./support/tree-model.ts";

const vectors = JSON.parse(readFileSync("docs/vectors.json", "utf8"));
const kernel = await Kernel.create(nodePlatform);

test.each<any>(vectors.canonical)("the canonical form of $text", ({ text, canonical, sha256 }) => {
  expect(fromUtf8(kernel.canonicalText(text))).toBe(canonical);
  expect(kernel.digest(JSON.parse(text))).toBe(sha256);
});

test.each<string>(vectors.refused)("%s is refused", (text) => {
  expect(() => kernel.canonicalText(text)).toThrow(expect.objectContaining({ code: "invalid_json" }));
});

test.each<any>(vectors.trees)("the tree $hash", ({ writes, hash }) => {
  const leaves = writes.map(({ space, key, value }: any) => ({
    address: utf8(`${space}\0${key}`),
    value: kernel.canonical(value),
  }));
  expect(toHex(treeHash(leaves))).toBe(hash);
});

test.each<any>(vectors.signatures)("a signature where $what", async ({ publicKey, signature, valid }) => {
  expect(await isSigned(nodePlatform, publicKey, vectors.message, signature)).toBe(valid);
});

test("the log applies, and its key makes its signatures", async () => {
  const signer = signerFromKey(vectors.privateKey);
  for (const text of vectors.log) {
    kernel.apply(utf8(text));
    const { receiptHash, signature } = JSON.parse(text).receipt;
    expect(toHex(await signer.sign(fromHex(receiptHash)))).toBe(signature);
  }
  expect(kernel.read("tally", "a")).toBe(2);
});
