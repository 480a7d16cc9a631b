import { expect, test } from "vitest";
import { anyOf, lowerCase, normalize, upperCase } from "./unicode.ts";

test("case pairs are those of Unicode 15.0, whatever the host knows", () => {
  expect(lowerCase("ÉİΟΔΟΣ οδος \u{10400}")).toBe("éi\u0307οδοσ οδοσ \u{10428}");
  expect(upperCase("ßé")).toBe("SSÉ");
  // Unicode 16 gave ɤ the capital U+A7CB, and added Garay.
  expect(upperCase("aɤé")).toBe("AɤÉ");
  expect(lowerCase("A\ua7cb\u{10d50}É")).toBe("a\ua7cb\u{10d50}é");
});

test("normalization is that of Unicode 15.0", () => {
  expect(normalize("ﬁe\u0301", "NFKC")).toBe("fié");
  // Unicode 16 added an outlined A, and a Todhri letter that composes with a dot.
  expect(normalize("\u{1ccd6}\u{105d2}\u0307ﬁ", "NFKC")).toBe("\u{1ccd6}\u{105d2}\u0307fi");
});

test("classes are those of Unicode 17", () => {
  const letters = new RegExp(anyOf("L", "Nd"), "gu");
  expect("a@Z[9 \u{10940}\u{3d000}".match(letters)).toEqual(["a", "Z", "9", "\u{10940}"]);
});
