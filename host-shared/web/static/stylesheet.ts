/// <reference path="./libraries.d.ts" />
import type { CssNode, Declaration } from "css-tree";
import parse from "css-tree/parser";
import { lowerCase } from "../../base/text/unicode.ts";
import { withoutDeepNesting } from "./nesting.ts";

/** What a block of declarations says about being seen. Each value is a lower-case keyword. */
export type DisplayStyle = Partial<Record<"display" | "visibility", { value: string; important: boolean }>>;

/** `certain` is false under a condition that cannot be decided here, such as `@supports`. */
export type StyleRule = { selectors: string; block: string; certain: boolean };

export const mentionsShowing = (css: string): boolean => /(?:display|visibility)\s*:/i.test(css);

/** Braces, and the comments, strings and escapes in which a brace is no brace. */
const STRUCTURE = /[{}]|\/\*[\s\S]*?(?:\*\/|$)|"[^"\n]*"|'[^'\n]*'|\\./g;
const VIEWPORT = { width: 1280, height: 720 };

/**
 * The rules of a sheet that mention `display` or `visibility`, unparsed. Pages carry megabytes of CSS, of which
 * the parser need see only a few lines.
 */
export function showingRules(css: string, media: string): StyleRule[] {
  const rules: StyleRule[] = [];
  // To a browser, a bare CDATA marker opens a bracket that swallows the whole sheet.
  if (!mentionsShowing(css) || /^\s*<!\[CDATA\[/.test(css)) return rules;
  const open: { prelude: string; applies: boolean | undefined }[] = [];
  const sheetApplies = mediaApplies(media);
  let from = 0;
  STRUCTURE.lastIndex = 0;
  while (STRUCTURE.test(css)) {
    const end = STRUCTURE.lastIndex;
    const brace = css[end - 2] === "\\" ? "" : css[end - 1];
    if (brace !== "{" && brace !== "}") continue;
    const before = css.slice(from, end - 1);
    from = end;
    const outer = open.at(-1);
    const isNested = outer !== undefined && !outer.prelude.startsWith("@");
    if (isNested && outer.applies !== false && mentionsShowing(before)) {
      rules.push({ selectors: preludeOf(outer.prelude), block: before, certain: outer.applies === true });
    }
    if (brace === "{") {
      const inherited = outer ? outer.applies : sheetApplies;
      const prelude = before.includes("@") || isNested ? preludeOf(before) : before;
      const own = prelude.startsWith("@") ? atRuleApplies(prelude) : isNested ? undefined : true;
      open.push({ prelude, applies: both(inherited, own) });
    } else open.pop();
  }
  return rules;
}

/** Drops the comments and statements, such as `@import`, that come before a rule. */
function preludeOf(text: string): string {
  const bare = text.replace(/\/\*[\s\S]*?(?:\*\/|$)|<!--|-->/g, "");
  return bare.slice(bare.lastIndexOf(";") + 1).trim();
}

const both = (a: boolean | undefined, b: boolean | undefined): boolean | undefined =>
  a === false || b === false ? false : a && b;

function atRuleApplies(prelude: string): boolean | undefined {
  if (/^@media/i.test(prelude)) return mediaApplies(prelude.slice("@media".length));
  if (/^@layer/i.test(prelude)) return true;
  return /^@(?:supports|container|scope)/i.test(prelude) ? undefined : false;
}

/** Whether a media query list holds on a desktop screen with scripts off, or undefined if that is unknown. */
function mediaApplies(list: string): boolean | undefined {
  const answers = lowerCase(list)
    .split(",")
    .map((query) => {
      const [, prefix, rest = ""] = /^(not\b|only\b)?(.*)$/s.exec(query.trim()) ?? [];
      const holds = rest.split(/\band\b/).reduce<boolean | undefined>((all, term) => both(all, termHolds(term)), true);
      return prefix === "not" && holds !== undefined ? !holds : holds;
    });
  return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
}

function termHolds(spaced: string): boolean | undefined {
  const term = spaced.replace(/\s+/g, "");
  if (!term.startsWith("(")) return term === "" || term === "screen" || term === "all";
  if (term.startsWith("(scripting:")) return term === "(scripting:none)";
  const size = /^\((min-|max-)?(?:device-)?(width|height)(:|[<>]=?)([\d.]+)(px|r?em)?\)$/.exec(term);
  if (!size) return undefined;
  const [, bound, side, comparison = "", amount, unit = "px"] = size;
  const excess = VIEWPORT[side as keyof typeof VIEWPORT] - Number(amount) * (unit === "px" ? 1 : 16);
  if (excess === 0) return comparison !== "<" && comparison !== ">";
  return excess > 0 ? bound === "min-" || comparison[0] === ">" : bound === "max-" || comparison[0] === "<";
}

/** Reads a rule's block or a `style` attribute. */
export function showingOf(declarations: string): DisplayStyle {
  const showing: DisplayStyle = {};

  const list = parse(withoutDeepNesting(declarations), { context: "declarationList", parseValue: false }) as CssNode & {
    children: Iterable<CssNode>;
  };
  for (const node of list.children) if (node.type === "Declaration") declare(showing, node);
  return showing;
}

function declare(showing: DisplayStyle, { property, value, important }: Declaration): void {
  const name = lowerCase(property);
  if ((name !== "display" && name !== "visibility") || value.type !== "Raw") return;
  if (showing[name]?.important && !important) return;
  const keyword = value.value.replace(/\/\*.*?\*\//gs, "").trim();
  showing[name] = { value: lowerCase(keyword), important: Boolean(important) };
}
