// Character classes of a `pattern`, judged from their syntax tree. Hosts' engines differ on Unicode and on the `v` flag.

import type { AST } from "@eslint-community/regexpp";
import { propertyRanges } from "../../../base/text/unicode.ts";

export type CharacterTest = (character: string) => boolean;

/** The pattern is too costly, or uses what cannot be judged here, such as a backreference. */
export class Undecidable extends Error {}

const ESCAPES = { any: /[^\n\r\u2028\u2029]/, digit: /\d/, space: /\s/, word: /\w/ };
const properties = new Map<string, RegExp>();

function propertyTest({ key, value }: AST.UnicodePropertyCharacterSet): RegExp {
  const name = value === null ? key : `${key}=${value}`;
  const known = properties.get(name);
  if (known) return known;
  const ranges = propertyRanges(name);
  if (!ranges) throw new Undecidable();
  const test = new RegExp(`[${ranges}]`, "u");
  properties.set(name, test);
  return test;
}

/** Returns a test of one character. It calls `spend` with the number of parts of each class that it looks into. */
export function characterTest(node: AST.Node, spend: (steps: number) => void): CharacterTest {
  const testOf = (part: AST.Node): CharacterTest => characterTest(part, spend);
  const codeOf = (character: string): number => character.codePointAt(0) as number;
  switch (node.type) {
    case "Character":
      return (character) => codeOf(character) === node.value;
    case "CharacterClassRange":
      return (character) => codeOf(character) >= node.min.value && codeOf(character) <= node.max.value;
    case "CharacterSet": {
      const set = node.kind === "property" ? propertyTest(node) : ESCAPES[node.kind];
      return (character) => set.test(character) !== (node.kind !== "any" && node.negate);
    }
    case "CharacterClass": {
      const parts = node.elements.map(testOf);
      return (character) => {
        spend(parts.length);
        return parts.some((accepts) => accepts(character)) !== node.negate;
      };
    }
    case "ExpressionCharacterClass": {
      // A chain such as `a--b--c` nests to the left without brackets, so it is walked and not recursed into.
      const isIntersection = node.expression.type === "ClassIntersection";
      const others: CharacterTest[] = [];
      let left: AST.Node = node.expression;
      for (; left.type === "ClassIntersection" || left.type === "ClassSubtraction"; left = left.left) {
        others.push(testOf(left.right));
      }
      const first = testOf(left);
      return (character) => {
        spend(others.length);
        return (first(character) && others.every((accepts) => accepts(character) === isIntersection)) !== node.negate;
      };
    }
    default:
      throw new Undecidable();
  }
}
