import { expect, test } from "vitest";
import { decodeText } from "./saved-text.ts";

const TEXT = "café 😀";

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a BOM", Buffer.from(`\ufeff${TEXT}`)],
  ["UTF-16LE", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
])("%s gives the same text", (_, bytes) => expect(decodeText(bytes, "a.txt")).toBe(TEXT));

test("other bytes are refused, not guessed at", () => {
  expect(() => decodeText(Buffer.from("café", "latin1"), "a.txt")).toThrow("a.txt is not UTF-8 text");
});
