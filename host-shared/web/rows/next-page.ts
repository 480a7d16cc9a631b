// Finds the control that turns to a listing's next page.

import { lowerCase } from "../../base/text/unicode.ts";
import { URL } from "../../base/text/url.ts";
import { withoutFragment } from "../../base/web-url.ts";
import { attribute, type Element, isText, lastIndexIn, type Node, tokensOf } from "../contract/dom.ts";
import type { Page, Unit } from "../contract/page.ts";
import { elementIn, type FrameSnapshot } from "../contract/snapshot.ts";
import { Visibility } from "../contract/visibility.ts";
import { foldText } from "../observe/index.ts";
import { shownText } from "./cards.ts";
import type { Listing } from "./listing.ts";

const NEXT_WORDS = new RegExp(
  "^(?:(?:go to (?:the )?)?next(?: (?:page|results?|\\d+(?: \\w+)?))?|older(?: \\w+s)?|(?:load|show|view) more(?: \\w+)?|more" +
    "|weiter|nachste(?: seite)?|(?:page )?suivante?|(?:pagina )?(?:siguiente|seguinte|successiva)|proxim[ao]|avanti" +
    "|volgende|nasta|nastepna|далее|вперед|следующая(?: страница)?|下一页|下一頁|次へ|次のページ|다음)$",
);
/** A blog marks its next article as a list marks its next page. */
const OTHER_ARTICLE = /^next (?:article|post|story)\b/i;
const ARROWS = /[>›»→⟩❯▶▸]/g;
/** How far above a page's number its paginator may begin. */
const PAGINATOR_DEPTH = 4;

type Control = { index: number; unit: Unit; element: Element };

const wordsOf = (label: string): string => foldText(label.replace(ARROWS, "").replace(/[.…]+$/, ""));
const numberIn = (label: string): number => Number(/^(?:(?:go to )?page )?\[?(\d{1,6})\]?$/.exec(foldText(label))?.[1]);

export const isPagingLabel = (label: string): boolean =>
  numberIn(label) >= 0 || NEXT_WORDS.test(wordsOf(label)) || /^(?:prev(?:ious)?)?[ <‹«←]*$/.test(wordsOf(label));

/** Returns the index of the unit to click, if there is one. `rivals` are the page's other tables. */
export function nextControl(page: Page, listing: Listing, rivals: readonly Listing[]): number | undefined {
  const [first] = listing.elements;
  const frame = first && page.snapshot.frames.find(({ document }) => document.elements[first.index] === first);
  if (!frame) return undefined;
  const controls = controlsAround(page, frame, listing, rivals);
  const tests: ((control: Control) => boolean)[] = [
    ({ element }) => tokensOf(lowerCase(attribute(element, "rel") ?? "")).includes("next"),
    ({ unit }) => NEXT_WORDS.test(wordsOf(unit.name)) && !/more/i.test(unit.name),
    (control) => followsCurrent(control, controls, page.url, new Visibility(frame.display)),
    ({ unit }) => /^[>›→⟩❯▶▸]$/.test(unit.name),
    ({ element }) => [element, element.parent].some((each) => hasClass(each, /(?:^|[-_])next(?:$|[-_]?page)/i)),
    ({ unit }) => /^(?:»|>>)$/.test(unit.name),
    ({ unit }) => NEXT_WORDS.test(wordsOf(unit.name)),
  ];
  for (const test of tests) {
    const found = controls.find(test);
    // A "next" that is switched off marks the last page, whatever else leads on.
    if (found) return isOff(found, page) ? undefined : found.index;
  }
  return undefined;
}

const hasClass = (element: Element | null, pattern: RegExp): boolean =>
  element !== null && tokensOf(attribute(element, "class") ?? "").some((name) => pattern.test(name));

function isOff({ unit, element }: Control, { snapshot, url }: Page): boolean {
  const isMarked = [element, element.parent].some((each) => hasClass(each, /(?:^|[-_])disabled$/));
  const staysHere = !snapshot.runsScripts && withoutFragment(unit.destination ?? "") === withoutFragment(url);
  return isMarked || unit.states.includes("disabled") || (staysHere && !unit.states.includes("inert"));
}

/** Links and buttons outside the rows, nearest first: those up to the next table, and then those before the listing. */
function controlsAround(
  page: Page,
  frame: FrameSnapshot,
  { elements }: Listing,
  rivals: readonly Listing[],
): Control[] {
  const [start, end] = [(elements[0] as Element).index, lastIndexIn(elements.at(-1) as Element)];
  const others = rivals.flatMap((rival) => (rival.rows.length > 1 && rival.elements[0]?.index) || []);
  const limit = Math.min(...others.filter((index) => index > end));
  const controls = page.units.flatMap((unit, index) => {
    const isControl =
      (unit.role === "link" || unit.role === "button") && unit.zone !== "aside" && !OTHER_ARTICLE.test(unit.name);
    const element = isControl && elementIn(frame, unit.handle ?? -1);
    return element ? { index, unit, element } : [];
  });
  const after = controls.filter(({ element }) => element.index > end && element.index < limit);
  const isFirst = others.every((index) => index > start);
  return after.concat(isFirst ? controls.filter(({ element }) => element.index < start).reverse() : []);
}

/** Whether a control is numbered one more than the current page. Its address is no guide, as it may count from zero. */
function followsCurrent(control: Control, controls: readonly Control[], url: string, visibility: Visibility): boolean {
  const number = numberIn(control.unit.name);
  if (!(number > 0) || !isSameList(control.unit.destination, url)) return false;
  const before = textBefore(control.element, visibility);
  const last = before && /(?:^|\s)\[?(\d+)\]?[\s|,·]*$/.exec(shownText(before, visibility))?.[1];
  if (!before || Number(last) !== number - 1) return false;

  const holder = before.parent as Element;
  const previous = controls.find(({ element }) => element === holder || element === holder.parent);
  if (!previous || isCurrent(previous, url)) return true;
  // Where every page is a link and none is marked, an address that is none of theirs is the first page's.
  const numbered = controls.filter(({ unit }) => numberIn(unit.name) >= 0);
  const linked = numbered.map(({ unit }) => numberIn(unit.name));
  if (number > 2 || number - 1 !== Math.min(...linked) || previous.unit.destination === undefined) return false;
  let paginator = previous.element;
  while (paginator.parent && lastIndexIn(paginator) < control.element.index) paginator = paginator.parent;
  const shown = shownText(paginator, visibility).match(/\d+/g) ?? [];
  const hasUnlinked = shown.map(Number).some((each) => !linked.includes(each) && linked.includes(each - 1));
  return !hasUnlinked && !numbered.some((each) => isCurrent(each, url));
}

function isCurrent({ unit, element }: Control, url: string): boolean {
  const isMarked = (each: Element | null): boolean =>
    each !== null &&
    ((attribute(each, "aria-current") ?? "false") !== "false" || hasClass(each, /(?:active|current|selected)$/i));
  const isHere = unit.destination === url && !url.includes("#");
  return isHere || unit.states.includes("disabled") || isMarked(element) || isMarked(element.parent);
}

/** Whether an address is this page's but for its query or a page's number. A button has none. */
function isSameList(destination: string | undefined, url: string): boolean {
  const stem = (address: string): string => {
    const { origin, pathname } = new URL(address);
    return origin + pathname.replace(/(?:[/_-]?(?:page|index|p)?[/_-]?\d*(?:\.\w+)?\/?)$/, "");
  };
  return destination === undefined || stem(destination) === stem(url);
}

/** The nearest text with a digit, shortly before an element. */
function textBefore(element: Element, visibility: Visibility): Node | undefined {
  const lastIn = (nodes: readonly Node[]): Node | undefined => {
    for (const node of nodes.toReversed()) {
      const hasDigit = /\d/.test(shownText(node, visibility));
      if (hasDigit) return isText(node) ? node : lastIn(node.children);
    }
    return undefined;
  };
  let node = element;
  for (let depth = 0; depth < PAGINATOR_DEPTH && node.parent; depth++, node = node.parent) {
    const found = lastIn(node.parent.children.slice(0, node.parent.children.indexOf(node)).slice(-4));
    if (found) return found;
  }
  return undefined;
}
