// How a container and its content come down to the fewest units that lose nothing.

import { type Draft, isField } from "./draft.ts";
import { nameByAddress, nameByMarkup } from "./guesses.ts";

/** A heading keeps its accessible name, and the links in it point into that. */
export function headingOf(heading: Draft, content: Draft[]): Draft[] {
  if (heading.name === "") {
    heading.absorb(content);
    return heading.name === "" ? content : [heading];
  }
  const children: Draft[] = [];
  let from = 0;
  const place = (draft: Draft): void => {
    const start = heading.name.indexOf(draft.name, from);
    if (start >= 0 && (draft.role === "text" || draft.role === "image")) {
      from = start;
      for (const link of draft.children) {
        link.span = link.span && [link.span[0] + start, link.span[1] + start];
        children.push(link);
      }
    } else children.push(draft);
    if (start < 0 || draft.name === "") return;
    from = start + draft.name.length;
    if (draft.role === "link") draft.span = [start, from];
  };
  content.forEach(place);
  heading.children = children;
  return [heading];
}

/** A link or button around a whole card, or one left open: its first words name it, and the rest is read as usual. */
export function cardOf(card: Draft, content: Draft[]): Draft[] {
  const [first, ...rest] = content;
  const isName = first?.children.length === 0 && first.actions.length === 0 && first.kind === undefined;
  card.name = isName ? first.name : "";
  if (!isName) return [card, ...content];
  return [first.role === "heading" && card.role === "link" ? first.linkedBy(card) : card, ...rest];
}

/** An item that is just one link or control costs just that. */
export function listItemOf(item: Draft, content: Draft[]): Draft[] {
  const first = content[0];
  if (!first || (content.length === 1 && first.role !== "text")) return content;
  return [item.absorb(content)];
}

/** What can only be decided once the whole page is read: the last unnamed things, repeats and empty forms. */
export function finish(page: Draft): Draft {
  const named = new Set<string | undefined>();
  const owners = new Set<unknown>();
  const note = (draft: Draft): void => {
    if (draft.role === "link" && draft.name !== "") named.add(draft.destination);
    if (draft.source && draft.actions.length > 0 && (draft.role === "button" || isField(draft))) {
      owners.add(draft.source.controls.ownerOf(draft.source.element));
    }
    draft.children.forEach(note);
  };
  note(page);

  const keeps = (draft: Draft, at: number, siblings: readonly Draft[]): boolean => {
    const { role, source } = draft;
    if (draft.children.length > 0) draft.children = draft.children.filter(keeps);
    if (!source) return true;
    const next = siblings[at + 1];
    if (role === "link") {
      if (draft.name === "") {
        // An icon beside a worded link to the same place adds nothing.
        if (!draft.destination || named.has(draft.destination)) return false;
        draft.name = nameByAddress(source.element, draft.destination);
      }
      return draft.span !== undefined || next?.name !== draft.name || next.destination !== draft.destination;
    }
    if (role === "image") return next?.name !== draft.name;
    if (role === "form") return draft.children.length > 0 || owners.has(source.element);
    if (role === "list" || role === "listitem" || role === "region")
      return draft.children.length > 0 || draft.name !== "";
    if (draft.name === "" && (role === "button" || isField(draft))) draft.name = nameByMarkup(source.element);
    return role !== "button" || draft.name !== "" || draft.actions.length > 0;
  };
  page.children = page.children.filter(keeps);
  return page;
}
