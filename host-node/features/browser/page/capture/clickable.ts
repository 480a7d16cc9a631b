// Which elements a script makes usable, besides links and controls.

import type { NodeAction } from "../../../../../host-shared/web/contract/snapshot.ts";
import { isControl, isEditor } from "./controls.ts";
import { descendantsOf, isElement, isGenerated, type PageNode, roleOf } from "./nodes.ts";

const PRESS: readonly NodeAction[] = ["press"];
const BY_ROLE = new Map<string, readonly NodeAction[]>(
  (
    [
      ["button link tab menuitem option treeitem", PRESS],
      ["checkbox switch menuitemcheckbox", ["check", "uncheck", "press"]],
      ["radio menuitemradio", ["check", "press"]],
      ["combobox listbox", ["select", "press"]],
      ["slider spinbutton textbox searchbox", ["fill", "press"]],
    ] as const
  ).flatMap(([roles, actions]) => roles.split(" ").map((role) => [role, actions] as const)),
);
const POINTING = /(?:pointer|grab|move)$/;
const NEVER = new Set(["html", "body", "form", "iframe", "option", "table", "tbody", "ul", "ol", "dialog"]);
/** A taller element that listens is taken to do so for what is in it. */
const MAX_LISTENER_HEIGHT = 120;
const MAX_ICON_SIZE = 64;

/** What an element's ancestors mean for it. */
export type Surround = {
  cursor?: string;
  /** It is part of a link, a control or a widget, which takes its clicks. */
  isInTarget?: boolean;
  /** An ancestor listens for the clicks of its parts. */
  isDelegated?: boolean;
  /** Its parent listens for a list of like items, of which it is one. */
  isItem?: boolean;
};

/** Returns what scripts let a shown element do, and what that means for its children. */
export function judgeClicks(node: PageNode, around: Surround): { actions?: readonly NodeAction[]; within: Surround } {
  const { tag, attributes, style } = node;
  const cursor = style?.cursor ?? around.cursor;
  const within: Surround = { ...around, cursor, isItem: false };
  const taken = { ...within, isInTarget: true };
  if (tag !== "form" && isControl(node)) return { within: taken };
  if (isEditor(node)) return { within: taken };
  const byRole = BY_ROLE.get(roleOf(node));
  if (byRole) return { actions: byRole, within: taken };
  if (tag === "summary" || (tag === "a" && attributes.has("href"))) return { actions: PRESS, within: taken };
  if (around.isInTarget) return { within };
  if (tag === "label" && (attributes.has("for") || descendantsOf(node).some(isControl))) return { within: taken };

  const points = cursor !== around.cursor && POINTING.test(cursor ?? "");
  const isWanted = points || node.listens || around.isItem || attributes.get("draggable") === "true";
  if (isWanted && (NEVER.has(tag) || isList(node) || !(points || isSmall(node)))) {
    // Frameworks listen at the root for everything, which says nothing of any part.
    const isRoot = tag === "html" || tag === "body" || (node.parent?.tag === "body" && !isList(node));
    return { within: isRoot ? within : { ...within, isDelegated: true, isItem: isList(node) } };
  }
  const isOffered = isWanted || (isIcon(node) && (around.isDelegated || namesAction(node)));
  if (!isOffered || !node.box?.width || !node.box.height) return { within };
  return { actions: PRESS, within: { ...within, isDelegated: false } };
}

const isSmall = (node: PageNode): boolean =>
  node.length === 0 ||
  ((node.box?.height ?? 0) <= MAX_LISTENER_HEIGHT && !descendantsOf(node).some(isControl)) ||
  !node.children.some(isElement);

function isList({ tag, children }: PageNode): boolean {
  if (tag === "ul" || tag === "ol" || tag === "tbody") return true;
  const items = children.filter((child) => isElement(child) && child.length > 0);
  const kindOf = (item: PageNode): string => `${item.tag} ${item.attributes.get("class")?.split(" ")[0]}`;
  const hasOwnText = children.some((child) => child.tag === "#text" && child.length > 0);
  return items.length > 1 && tag !== "tr" && !hasOwnText && new Set(items.map(kindOf)).size === 1;
}

function isIcon(node: PageNode): boolean {
  const { tag, box, style, attributes, children } = node;
  if (node.length > 0 || !box || Math.max(box.width, box.height) > MAX_ICON_SIZE) return false;
  if (attributes.get("aria-hidden") === "true") return false;
  return (
    tag === "svg" || tag === "img" || style?.hasPicture === true || children.some(isGenerated) || isFocusable(node)
  );
}

const isFocusable = ({ attributes }: PageNode): boolean => Number(attributes.get("tabindex") ?? -1) >= 0;

const namesAction = (node: PageNode): boolean =>
  isFocusable(node) || [...node.attributes.keys()].some((name) => /^data-.*(?:action|click|toggle|command)/.test(name));
