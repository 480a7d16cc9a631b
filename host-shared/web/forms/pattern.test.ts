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
  ["bad syntax", "[a", "b"],
])("leaves %s to the server", (_, pattern, text) => {
  expect(matches(pattern, text)).toBeUndefined();
});
