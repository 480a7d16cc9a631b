// Formulas as one line of text: MathML, and the pictures that stand in for it.

import { attribute, type Element, isText, type Node } from "../contract/dom.ts";
import { isUnrendered } from "../contract/visibility.ts";
import { hasHint } from "./markup.ts";
import { tidy } from "./text.ts";

/** The signs before each part after the first. */
const SIGNS = new Map([
  ["mfrac", ["/"]],
  ["msup", ["^"]],
  ["msub", ["_"]],
  ["msubsup", ["_", "^"]],
  ["munder", ["_"]],
  ["mover", ["^"]],
  ["munderover", ["_", "^"]],
]);
const TYPESET = /math|latex|equation|formula/i;

const elementsIn = ({ children }: Element): Element[] => children.filter((child): child is Element => !isText(child));

/** Writes MathML as one would type it: `(a+b)/2`, `x_1^2`, `√(n)`. */
export function formulaText(node: Node): string {
  // Function application and the invisible operators draw nothing.
  if (isText(node)) return node.text.trim() === "" ? "" : node.text.replace(/[\u2061-\u2064]/g, "");
  if (isUnrendered(node) || node.tag === "mphantom") return "";
  if (node.tag === "mspace") return " ";
  const signs = SIGNS.get(node.tag);
  if (signs) {
    return elementsIn(node)
      .map((part, at) => (signs[at - 1] ?? "") + grouped(part))
      .join("");
  }
  const parts = (node.tag.startsWith("mt") && node.tag !== "mtext" ? elementsIn(node) : node.children).map(formulaText);
  switch (node.tag) {
    case "msqrt":
      return `√(${parts.join("")})`;
    case "mroot":
      return `${elementsIn(node).map(grouped).join("^(1/")})`;
    case "mfenced":
      return `(${parts.filter(Boolean).join(", ")})`;
    case "mtable":
      return `[${parts.join("; ")}]`;
    case "mtr":
      return parts.join(", ");
    case "math":
      return tidy(parts.join("")) || (attribute(node, "alttext") ?? "");
    default:
      return parts.join("");
  }
}

function grouped(part: Element): string {
  const text = formulaText(part);
  const isWhole = elementsIn(part).length === 0 || /^(?:.|[\d.]+|\([^()]*\))$/.test(text);
  return isWhole ? text : `(${text})`;
}

/** Returns true if MathML, or the wrapper around it, lies beside a copy that only the eye gets. */
export function hasDrawnCopy(math: Element): boolean {
  return [math, math.parent].some((element) => {
    // A typesetter's wrapper holds little else, and the bound keeps a long line of formulas linear.
    const siblings = element?.parent && element.parent.children.length <= 8 ? elementsIn(element.parent) : [];
    return siblings.some((other) => other !== element && attribute(other, "aria-hidden") === "true");
  });
}

/** Returns the formula that a hidden element stands for, or "". The eye sees a picture of it in that place. */
export function drawnFormula(hidden: Element): string {
  const first = hidden.tag === "math" ? hidden : hidden.children.find((child) => !isText(child));
  if (first?.tag === "math") return hasDrawnCopy(first as Element) ? formulaText(first) : "";
  const isPicture = hidden.tag === "img" && attribute(hidden, "aria-hidden") === "true" && hasHint(hidden, TYPESET);
  const isAlone = isPicture && hidden.parent !== null && !holdsMath(hidden.parent);
  return isAlone ? (attribute(hidden, "alt") ?? "") : "";
}

/** Returns true for the copy beside MathML, whose pieces are in no useful order. */
export const isDrawnFormula = ({ parent }: Element): boolean => parent !== null && holdsMath(parent);

const holdsMath = (wrapper: Element): boolean =>
  wrapper.children.length <= 8 &&
  elementsIn(wrapper).some((child) => [child, ...child.children].some(({ tag }) => tag === "math"));
