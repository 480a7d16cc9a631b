// How a container and its content come down to the fewest units that lose nothing.

import { isField } from "../contract/page.ts";
import type { Handle, Snapshot } from "../contract/snapshot.ts";
import { nameByAddress, nameByMarkup } from "./guesses.ts";
import type { UnitNode } from "./unit-node.ts";

/** A heading keeps its accessible name, into which its links point. One that holds more keeps only its opening text. */
export function headingOf(heading: UnitNode, content: UnitNode[], isAuthored: boolean): UnitNode[] {
  const starts: number[] = [];
  let from = 0;
  for (const draft of content) {
    const start = isPhrase(draft) ? heading.name.indexOf(draft.name, from) : -1;
    starts.push(start);
    if (start >= 0) from = start + draft.name.length;
  }
  if (heading.name === "" || !(isAuthored || content.every(isPhrase))) {
    heading.name = "";
    return heading.absorb(content).name === "" ? content : [heading];
  }
  const links: UnitNode[] = [];
  const others: UnitNode[] = [];
  content.forEach((draft, at) => {
    const start = starts[at] as number;
    if (start < 0 || draft.name === "") others.push(draft);
    else if (draft.role === "button") heading.states = draft.states;
    else if (draft.role === "link") draft.span = [0, draft.name.length];
    for (const link of start < 0 ? [] : [draft, ...draft.children]) {
      if (!link.span) continue;
      link.span = [link.span[0] + start, link.span[1] + start];
      links.push(link);
    }
  });
  heading.children = links.concat(others);
  return [heading];
}

/** A button that does nothing, as in an accordion's heading, is only words. */
const isPhrase = ({ role, kind, states }: UnitNode): boolean =>
  (role === "text" && kind !== "pre") ||
  role === "image" ||
  role === "link" ||
  (role === "button" && states.includes("inert"));

/** A link or button around a whole card, or one left open: its first words name it, and the rest is read as usual. */
export function cardOf(card: UnitNode, content: UnitNode[], isLabelled: boolean): UnitNode[] {
  card.description = undefined;
  if (isLabelled) return [card, ...content];
  const [first, ...rest] = content;
  const isName = first?.children.length === 0 && first.actions.length === 0 && first.kind === undefined;
  card.name = isName ? first.name : "";
  if (!isName) return [card, ...content];
  return [first.role === "heading" && card.role === "link" ? first.linkedBy(card) : card, ...rest];
}

/** An item that is just one link or control costs just that. */
export function listItemOf(item: UnitNode, content: UnitNode[]): UnitNode[] {
  const first = content[0];
  if (!first || (content.length === 1 && first.role !== "text")) return content;
  return [item.absorb(content)];
}

/** What can only be decided once the whole page is read: the last unnamed things, repeats and empty forms. */
export function finish(page: UnitNode, controls: Snapshot["controls"]): UnitNode {
  const named = new Set<string | undefined>();
  const owners = new Set<Handle | undefined>();
  const note = (draft: UnitNode): void => {
    if (draft.role === "link" && draft.name !== "") named.add(draft.destination);
    if (draft.source && draft.actions.length > 0 && (draft.role === "button" || isField(draft))) {
      owners.add(controls.get(draft.source.handle)?.form);
    }
    draft.children.forEach(note);
  };
  note(page);

  const keeps = (draft: UnitNode, at: number, siblings: readonly UnitNode[]): boolean => {
    const { role, source } = draft;
    if (draft.children.length > 0) draft.children = draft.children.filter(keeps);
    if (!source) return true;
    const next = siblings[at + 1];
    if (role === "link") {
      if (draft.name === "") {
        // An icon beside a worded link to the same place adds nothing.
        if (!draft.destination || named.has(draft.destination)) return false;
        draft.name = nameByAddress(source.element, draft.destination);
        if (draft.name === "") return false;
      }
      return draft.span !== undefined || next?.name !== draft.name || next.destination !== draft.destination;
    }
    if (role === "image") return next?.name !== draft.name;
    if (role === "form") return draft.children.length > 0 || owners.has(source.handle);
    if (role === "list" || role === "listitem" || role === "region")
      return draft.children.length > 0 || draft.name !== "";
    if (draft.name === "" && (role === "button" || isField(draft))) draft.name = nameByMarkup(source.element);
    return role !== "button" || draft.name !== "" || draft.actions.length > 0;
  };
  page.children = page.children.filter(keeps);
  return page;
}
