// css-tree's parser recurses, and where a stack overflows differs between hosts. So it is given nothing deep.

/// <reference path="./libraries.d.ts" />
import { tokenize, tokenTypes } from "css-tree/tokenizer";

const MAX_NESTING = 32;
const CLOSERS = new Map([
  [tokenTypes.Function, tokenTypes.RightParenthesis],
  [tokenTypes.LeftParenthesis, tokenTypes.RightParenthesis],
  [tokenTypes.LeftSquareBracket, tokenTypes.RightSquareBracket],
  [tokenTypes.LeftCurlyBracket, tokenTypes.RightCurlyBracket],
]);

/** Returns the CSS without whatever is more than 32 brackets deep. */
export function withoutDeepNesting(css: string): string {
  if (css.split(/[([{]/, MAX_NESTING + 2).length <= MAX_NESTING + 1) return css;
  const awaited: number[] = [];
  let kept = "";
  tokenize(css, (type, start, end) => {
    const closer = CLOSERS.get(type);
    if (closer !== undefined) awaited.push(closer);
    if (awaited.length <= MAX_NESTING) kept += css.slice(start, end);
    if (type === awaited.at(-1)) awaited.pop();
  });
  return kept;
}
