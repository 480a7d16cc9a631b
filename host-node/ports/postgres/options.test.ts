import { expect, test } from "vitest";
import { checkArguments } from "./options.ts";

const pool = { query: async () => {}, on() {} };
const key = Buffer.alloc(32, 0xfb);
const hex = key.toString("hex");

test.each([new Uint8Array(key), hex, ` ${hex.toUpperCase()}\r\n`, key.toString("base64"), key.toString("base64url")])(
  "every spelling is the same key: %#",
  (spelling) => expect(checkArguments(pool, "a", { key: spelling }).key).toEqual(key),
);

test.each<[string, unknown[]]>([
  ["pool", ["postgresql://127.0.0.1/app", "a", {}]],
  ...["", 7, undefined, "a\0", "\ud800", "a".repeat(257)].map((id): [string, unknown[]] => ["vaultId", [pool, id, {}]]),
  ["The options", [pool, "a", key]],
  ["The options", [pool, "a", hex]],
  ["key", [pool, "a", { key: "" }]],
  ["key", [pool, "a", { key: "a passphrase that is long enough" }]],
  ["key", [pool, "a", { key: hex.slice(2) }]],
  ["key", [pool, "a", { key: key.subarray(16) }]],
  ["encryptionKey", [pool, "a", { encryptionKey: key }]],
  ["previousKey", [pool, "a", { previousKey: key }]],
  ["leaseMs", [pool, "a", { leaseMs: 0 }]],
  ["leaseMs", [pool, "a", { leaseMs: "5000" }]],
])("a bad %s is refused by name, and no key is shown: %#", (path, given) => {
  const refusal = {
    code: "invalid_input",
    data: expect.objectContaining({ path }),
    message: expect.not.stringMatching(/fbfb|passphrase/),
  };
  expect(() => checkArguments(...(given as Parameters<typeof checkArguments>))).toThrow(
    expect.objectContaining(refusal),
  );
});
