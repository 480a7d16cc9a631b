import { expect, test } from "vitest";
import { nodePlatform } from "../../../host-node/ports/system/platform.ts";
import { signerFromKey } from "../../../host-node/ports/system/signer.ts";
import type { Receipt } from "../../base/values/entry.ts";
import { isSignedCheckpoint, parseCheckpoint, signCheckpoint } from "./checkpoint.ts";

const signer = signerFromKey("5e".repeat(32));
const newest = { publicKey: signer.publicKey, sequence: 41, receiptHash: "ab".repeat(32) } as Receipt;
const checkpoint = await signCheckpoint(nodePlatform, signer, newest);
const { note } = checkpoint;

test.each<[string, string | Uint8Array]>([
  ["as printed", note],
  ["with a BOM and CRLF", Buffer.from(`\ufeff${note.replaceAll("\n", "\r\n")}`)],
  ["as UTF-16", Buffer.from(`\ufeff${note.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["in capitals, with no last line break", note.toUpperCase().trim()],
  ["indented in a message", `Here it is:\n\n${note.replaceAll(/^/gm, "    ")}\nRegards`],
  ["from --json", JSON.stringify({ ok: true, data: checkpoint }, null, 2)],
])("a note saved %s reads the same", async (_, saved) => {
  expect(parseCheckpoint(saved)).toEqual(checkpoint);
  expect(await isSignedCheckpoint(nodePlatform, parseCheckpoint(saved))).toBe(true);
});

test.each(["", note.slice(0, -2), `${note.trim()}0`, note.replace("41", "-1"), " ".repeat(1e6) + note])(
  "text that is not a whole note is refused (%#)",
  (saved) => expect(() => parseCheckpoint(saved)).toThrow("not a checkpoint"),
);

test("the signature covers every field", async () => {
  const other = signerFromKey("77".repeat(32)).publicKey;
  for (const change of [{ sequence: 40 }, { receiptHash: "cd".repeat(32) }, { publicKey: other }]) {
    expect(await isSignedCheckpoint(nodePlatform, { ...checkpoint, ...change })).toBe(false);
  }
});
