// Finds repeated lists in a frame's tree. Units have no `div`, so they cannot say where one card ends.

import { addTo, attribute, type Element, isText, type Node, tokensOf } from "../contract/dom.ts";
import { resolveHref } from "../contract/resolve-url.ts";
import type { FrameSnapshot } from "../contract/snapshot.ts";
import { isUnrendered, Visibility } from "../contract/visibility.ts";
import { type Listing, unusedName, weightOf } from "./listing.ts";

/** Tags that are items by themselves, whatever their classes. */
const ITEM_TAGS = new Set(["li", "article"]);
/** Tags that are never an item: prose, and the parts of tables and controls. */
const OTHER_TAGS = /^(?:p|h[1-6]|t[dhr]|t(?:able|head|body|foot)|[ou]l|option|label|b|i|em|strong|code|pre|sup)$/;
/** Classes that tell an item's state or place, and not what it is. */
const PASSING_CLASS = /\d|^$|^(?:is|has)-|(?:^|[-_])(?:odd|even|alt|first|last|active|selected|current)$/;
/** Elements whose content is not words on the page. */
const WORDLESS = new Set(["select", "textarea", "svg"]);

const elementsIn = ({ children }: Element): Element[] => children.filter((child): child is Element => !isText(child));

const classesOf = (element: Element): string[] =>
  tokensOf(attribute(element, "class") ?? "").filter((name) => !PASSING_CLASS.test(name));

/** The text that a person sees in a node. */
export function shownText(node: Node, visibility: Visibility): string {
  const read = (each: Node): string => {
    if (isText(each)) return each.parent && visibility.isHidden(each.parent) ? "" : each.text;
    if (visibility.isRemoved(each) || isUnrendered(each) || WORDLESS.has(each.tag)) return "";
    const text = each.children.map(read).join("");
    return each.tag === "br" || visibility.isBoxed(each) ? ` ${text} ` : text;
  };
  return read(node).replace(/\s+/g, " ").trim().toWellFormed();
}

/** Every run of like elements among those that are `inScope`. Runs in like parents, as in a grid's rows, are one. */
export function listsIn(frame: FrameSnapshot, inScope: (element: Element) => boolean): Listing[] {
  const visibility = new Visibility(frame.display);
  const lists: Listing[] = [];
  const visit = (parents: readonly Element[], path: string): void => {
    const children = parents.flatMap(elementsIn).filter((child) => inScope(child) && !visibility.isRemoved(child));
    for (const [kind, items] of byKind(children)) {
      const { tag } = items[0] as Element;
      if (!OTHER_TAGS.test(tag)) {
        const others = children.filter((child) => child.tag === tag);
        lists.push(listOf(items, others, `${path} ${tag}`, new FieldReader(frame, visibility)));
      }
      visit(items, `${path} ${kind}`);
    }
  };
  visit([frame.document.root], "list");
  return lists.filter(({ rows }) => rows.length > 0);
}

/** Groups elements by their tag and the class that they share most widely. */
function byKind(elements: readonly Element[]): Map<string, Element[]> {
  const bearers = new Map<string, Element[]>();
  const namesOf = (element: Element): string[] =>
    ITEM_TAGS.has(element.tag) ? [] : classesOf(element).map((name) => `${element.tag}.${name}`);
  for (const element of elements) for (const name of namesOf(element)) addTo(bearers, name, element);
  const countOf = (name: string): number => bearers.get(name)?.length ?? 0;
  const kinds = new Map<string, Element[]>();
  for (const element of elements) {
    const [commonest = element.tag] = namesOf(element).sort((a, b) => countOf(b) - countOf(a));
    addTo(kinds, commonest, element);
  }
  return kinds;
}

/** `siblings` have the items' tag. One of another class, such as a featured card, is an item if it has their fields. */
function listOf(items: readonly Element[], siblings: readonly Element[], shape: string, reader: FieldReader): Listing {
  const counts = new Map<string, number>();
  for (const item of items)
    for (const name of reader.fieldsOf(item).keys()) counts.set(name, (counts.get(name) ?? 0) + 1);
  const usual = [...counts].flatMap(([name, count]) => (count * 2 > items.length && name !== "link" ? name : []));
  const members = new Set(items);
  const isAlike = (element: Element): boolean =>
    items.length > 1 && usual.length > 1 && usual.every((name) => reader.fieldsOf(element).has(name));
  const elements = siblings.filter((each) => (members.has(each) || isAlike(each)) && reader.fieldsOf(each).size > 0);
  const rows = elements.map((element) => reader.fieldsOf(element));

  const shared = rows.map((row) => new Map(usual.map((name) => [name, row.get(name) ?? ""])));
  // Fields that come again within an item make it a group of the real items, unless they are all alike, as cells are.
  const firsts = usual.filter((name) => !/ \d+$/.test(name));
  const areCells =
    firsts.length === 1 && firsts[0] !== "title" && rows.every((row) => usual.every((name) => row.has(name)));
  const distinct = areCells ? usual.length : firsts.length;
  const isDeclared = ITEM_TAGS.has(items[0]?.tag ?? "");
  const worth = rows.length < 2 ? 0 : Math.min(distinct, 3) + (isDeclared ? 1 : 0);
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  return { shape, columns, named: [], rows, weight: weightOf(shared) * worth, elements };
}

/** Reads an item's fields: each element with text of its own, named by its markup, and where the item leads. */
class FieldReader {
  readonly #frame: FrameSnapshot;
  readonly #visibility: Visibility;
  readonly #known = new Map<Element, Map<string, string>>();

  constructor(frame: FrameSnapshot, visibility: Visibility) {
    this.#frame = frame;
    this.#visibility = visibility;
  }

  fieldsOf(item: Element): Map<string, string> {
    const fields = this.#known.get(item) ?? this.#read(item);
    this.#known.set(item, fields);
    return fields;
  }

  #read(item: Element): Map<string, string> {
    const fields = new Map<string, string>();
    const repeats = new Map<string, number>();
    const add = (name: string, text: string): void => {
      const count = (repeats.get(name) ?? 0) + 1;
      repeats.set(name, count);
      const numbered = count > 1 ? `${name} ${count}` : name;
      fields.set(
        unusedName(numbered, (used) => fields.has(used)),
        text,
      );
    };
    let link: string | undefined;
    const visit = (element: Element, outer: string, isRead: boolean): void => {
      if (this.#visibility.isRemoved(element) || isUnrendered(element) || WORDLESS.has(element.tag)) return;
      const href = element.tag === "a" ? attribute(element, "href") : undefined;
      if (href && !/^\s*(?:#|javascript:)/i.test(href)) link ??= resolveHref(href, this.#frame.document);
      const name = element === item ? outer : (nameOf(element) ?? outer);
      const hasText = !isRead && element.children.some((child) => isText(child) && /[^\s|·•,/-]/.test(child.text));
      const text = hasText ? shownText(element, this.#visibility) : "";
      if (text) add(name, text);
      for (const child of elementsIn(element)) visit(child, name, isRead || hasText);
    };
    visit(item, "text", false);
    if (link && fields.size > 0) add("link", link);
    return fields;
  }
}

function nameOf(element: Element): string | undefined {
  const declared = attribute(element, "itemprop") ?? attribute(element, "data-label");
  if (declared) return declared.trim().toWellFormed();
  if (/^h[1-6]$/.test(element.tag)) return "title";
  return element.tag === "time" ? "time" : classesOf(element)[0]?.toWellFormed();
}
