// Names for the controls and links that a page left unnamed.

import { attribute, type Element, isText } from "../contract/dom.ts";
import { isField } from "../contract/page.ts";
import { setOf } from "./markup.ts";
import { clipText, SHORT_NAME, tidy } from "./text.ts";
import type { UnitNode } from "./unit-node.ts";

/** How many elements may lie between a field and the text that names it. */
const MAX_DISTANCE = 8;

const LENDERS = setOf("text link heading image");

const needsName = (draft: UnitNode): boolean => draft.name === "" && (isField(draft) || draft.kind === "file");

/** Gives unnamed fields among siblings the text beside them, which then is no unit of its own. */
export function nameByNeighbours(siblings: UnitNode[]): UnitNode[] {
  if (!siblings.some(needsName)) return siblings;
  const taken = new Set<UnitNode>();
  let run = { end: -1, labelsFollow: false };
  siblings.forEach((field, at) => {
    if (!needsName(field)) return;
    if (isChoice(field) && at > run.end) run = runOfChoices(siblings, at);
    const before = siblings[at - 1];
    const next = siblings[at + 1];
    const after = followsOnLine(field, next) ? next : undefined;
    const near = (isChoice(field) && run.labelsFollow ? [after, before] : [before, after]).filter(
      (draft): draft is UnitNode => draft !== undefined && !taken.has(draft) && LENDERS.has(draft.role),
    );
    // A link, a heading or a long text only lends its first words, and stays.
    const label = near.find((draft) => canName(field, draft) || draft.role === "heading" || shareLine(field, draft));
    if (!label || isLegend(label)) return;
    field.name = clipText(label.name, SHORT_NAME);
    if (canName(field, label)) taken.add(label);
  });
  return siblings.filter((sibling) => !taken.has(sibling));
}

const isChoice = (draft: UnitNode | undefined): boolean => draft?.role === "checkbox" || draft?.role === "radio";
const isLegend = ({ source }: UnitNode): boolean =>
  source?.element.tag === "legend" || source?.element.tag === "summary";

const followsOnLine = (field: UnitNode, next: UnitNode | undefined): boolean =>
  next !== undefined && next.role !== "heading" && !next.name.endsWith(":") && shareLine(field, next);

/** Where boxes and words alternate, the last box shows which side their labels are on. */
function runOfChoices(siblings: UnitNode[], start: number): { end: number; labelsFollow: boolean } {
  let end = start;
  while (siblings[end + 1]?.role === "text" && isChoice(siblings[end + 2])) end += 2;
  return { end, labelsFollow: followsOnLine(siblings[end] as UnitNode, siblings[end + 1]) };
}

function canName(field: UnitNode, text: UnitNode): boolean {
  if (text.role !== "text" || text.kind || text.children.length > 0 || text.name.length > SHORT_NAME) return false;
  if (shareLine(field, text)) return true;
  const distance = (field.source?.element.index ?? 0) - (text.source?.element.index ?? 0);
  return distance <= MAX_DISTANCE && !/[.!。]$/.test(text.name);
}

/** Whether a field lies in the block that holds the text. */
function shareLine(field: UnitNode, text: UnitNode): boolean {
  let element = field.source?.element.parent;
  for (let level = 0; element && level < 3; level++, element = element.parent) {
    if (element === text.source?.element || element === (text.role === "text" ? null : text.source?.element.parent))
      return true;
    if (/^(?:p|div|li|tr|form)$/.test(element.tag)) break;
  }
  return false;
}

/** Names a row's unnamed fields by its first text, and by their column where that tells them apart. */
export function nameByRow(cells: UnitNode[]): void {
  const unnamed = cells.flatMap((cell) => cell.children.filter(needsName).map((field) => ({ field, cell })));
  if (unnamed.length === 0) return;
  const subject = cells.find((cell) => cell.name !== "")?.name ?? "";
  for (const { field, cell } of unnamed) {
    if (cell.kind === "header") continue;
    const column = cell.headers?.findLast((header) => header.column === cell.column)?.name ?? "";
    const isSelector = unnamed.length === 1 && cell === cells[0];
    field.name = tidy(`${clipText(subject, SHORT_NAME)} ${isSelector && subject ? "" : clipText(column, SHORT_NAME)}`);
  }
}

/** The last resort for a control: what its markup calls it. */
export function nameByMarkup(control: Element): string {
  const [name, value, id] = ["name", "value", "id"].map((key) => attribute(control, key));
  const isChoice = /^(?:radio|checkbox)$/i.test(attribute(control, "type") ?? "");
  const words = isChoice && name && value && value !== "on" ? `${name} ${value}` : name || id || iconOf(control);
  return clipText(tidy(words), SHORT_NAME);
}

/** The word in an icon font's class, as in `fa-trash`, on an element or its first child. */
function iconOf(element: Element): string {
  const child = element.children.find((node) => !isText(node)) as Element | undefined;
  const classes = `${attribute(element, "class") ?? ""} ${(child && attribute(child, "class")) ?? ""}`;
  return /\b(?:fa|bi|icon|glyphicon)-(?!solid|regular|brands|fw|lg|sm)([a-z][a-z-]+)/.exec(classes)?.[1] ?? "";
}

/** The last resort for a link: its icon, or the end of its address. */
export function nameByAddress(link: Element, url: string | undefined): string {
  // A link to a part of this same page has no address to speak of.
  const last = attribute(link, "href")?.startsWith("#") ? "" : url?.split(/[?#]/, 1)[0]?.split("/").findLast(Boolean);
  return clipText(iconOf(link) || last || "", 40);
}
