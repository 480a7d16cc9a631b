// What a browser shows by placing or striking text, written out where the bare words would say something else.

import { type Element, isText } from "../dom.ts";
import type { Line } from "./line.ts";
import { isBlock, setOf } from "./markup.ts";

type Marks = readonly [before: string, after: string];

const STRUCK = setOf("del s strike");
/** The sign between the two parts of a formula. */
const OPERATORS = new Map([
  ["mfrac", "/"],
  ["msup", "^"],
  ["msub", "_"],
]);

/** The marks around an inline element that has text, at the end of a line. */
export function marksAround(element: Element, line: Line): Marks | undefined {
  const { tag, parent, children } = element;
  if (STRUCK.has(tag)) return children.some((child) => !isText(child) && isBlock(child)) ? undefined : ["~~", "~~"];
  if (tag === "rt") return ["(", ")"];
  if (tag === "sup" || tag === "sub") {
    const first = children[0];
    const joinsNumbers = line.endsInDigit && first !== undefined && isText(first) && /^[-−+]?\d/.test(first.text);
    return joinsNumbers ? [tag === "sup" ? "^" : "_", ""] : undefined;
  }
  const operator = parent && OPERATORS.get(parent.tag);
  if (!operator) return undefined;
  const sign = element.index === parent.index + 1 ? "" : operator;
  return tag === "mrow" ? [`${sign}(`, ")"] : [sign, ""];
}
