import fc from "fast-check";
import { expect, test } from "vitest";
import { PatternMatcher } from "./pattern.ts";

const matches = (pattern: string, text: string) => new PatternMatcher().matches(pattern, text);

const { expression } = fc.letrec<{ expression: string; term: string }>((tie) => ({
  expression: fc
    .array(fc.array(tie("term"), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((alternatives) => alternatives.map((terms) => terms.join("")).join("|")),
  term: fc.oneof(
    { maxDepth: 3 },
    fc
      .tuple(fc.constantFrom("a", "b", ".", "😀", "[^a]", "\\w", "\\P{L}"), fc.constantFrom("", "*", "+?", "?", "{2}"))
      .map((parts) => parts.join("")),
    fc.constantFrom("^", "$", "\\b", "\\B"),
    fc
      .tuple(tie("expression"), fc.constantFrom("", "*", "{1,2}", "{2,}"))
      .map(([inner, count]) => `(${inner})${count}`),
    fc.tuple(fc.constantFrom("=", "!", "<=", "<!"), tie("expression")).map(([kind, inner]) => `(?${kind}${inner})`),
  ),
}));

test("agrees with the host's engine", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "😀", " "), maxLength: 4 });
  const agrees = (pattern: string, value: string) =>
    matches(pattern, value) === new RegExp(`^(?:${pattern})$`, "u").test(value);
  fc.assert(fc.property(expression, text, agrees), { numRuns: 3000 });
});

test.each([
  ["[\\p{L}--[a-c]--é]+", "dЖ", "é"],
  ["[^\\w&&\\D]", "1", "a"],
  ["[^[^a]\\d]", "a", "1"],
  ["\\p{sc=Grek}\\p{Script=Han}\\p{gc=Nd}\\P{Lu}\\p{Alphabetic}", "α中٣aa", "α中٣Aa"],
  // U+10940 is a letter since Unicode 17, and U+3D000 was not yet assigned.
  ["\\p{Letter}", "\u{10940}", "\u{3d000}"],
  ["(?<a>x)|(?<a>y)", "y", "z"],
  [`[\\w${"--a".repeat(7000)}]`, "b", "a"],
])("judges class %# as Unicode 17 and ES2025 do, on any host", (pattern, good, bad) => {
  expect([matches(pattern, good), matches(pattern, bad)]).toEqual([true, false]);
});

test("judges the patterns that make a backtracking engine run for ever", () => {
  for (const pattern of ["(a+)+", "(a|aa)*", "(.*a){20}", "(\\w+\\s?)*"]) {
    expect([matches(pattern, `${"a".repeat(60)}!`), matches(pattern, "a".repeat(60))]).toEqual([false, true]);
  }
});

test.each([
  ["a huge count", "((){999999999}){999999999}", "a"],
  ["deep nesting", `${"(".repeat(5000)}a${")".repeat(5000)}`, "b"],
  ["a long pattern", "a".repeat(1_000_000), "b"],
  ["costly lookarounds", "((?<=(?=.*).*).)*x", "a".repeat(5000)],
  ["a backreference", "(a)\\1", "ab"],
  ["a class of strings", "[\\q{ab}]", "ab"],
  ["a modifier", "(?i:a)", "b"],
  ["a rare property", "\\p{Dash}", "b"],
  ["bad syntax", "[a", "b"],
])("leaves %s to the server", (_, pattern, text) => {
  expect(matches(pattern, text)).toBeUndefined();
});
