// The attributes that reading a page needs. The rest are not sealed, since they are bulky and often hold tokens.

import { isElement, type PageNode } from "./nodes.ts";

const KEPT = new Set(
  `id class role href src alt title name type value for placeholder label required readonly disabled multiple open
   action method colspan rowspan headers scope start reversed width height min max maxlength autocomplete inputmode
   lang dir rel download datetime summary border hidden size data-icon data-testid data-action data-value`.split(/\s+/),
);
const TOOLTIP = /^data-(?:bs-|original-|bs-original-)?(?:title|tooltip|tooltip-content|tip|tippy-content)$/;
const REFERENCES = new Set([
  "for",
  "aria-labelledby",
  "aria-describedby",
  "aria-controls",
  "aria-owns",
  "aria-errormessage",
]);
const MAX_CLASS = 200;

/** Ids are unique only within a shadow root, so the ones that repeat there are told apart. */
export class Ids {
  /** The ids that another element refers to. */
  readonly referenced = new Set<string>();
  readonly #holders = new Map<string, PageNode[]>();

  constructor(nodes: readonly PageNode[]) {
    for (const node of nodes) {
      for (const [name, value] of node.attributes) {
        if (REFERENCES.has(name)) for (const id of value.split(/\s+/)) this.referenced.add(id);
        else if (name === "id" && !this.#holders.get(value)?.push(node)) this.#holders.set(value, [node]);
      }
    }
  }

  /** The holder of an id that is nearest to `from` in the tree. */
  find(id: string, from?: PageNode): PageNode | undefined {
    const holders = this.#holders.get(id) ?? [];
    if (holders.length < 2 || !from?.isInShadow) return holders[0];
    for (let scope: PageNode | undefined = from; scope; scope = scope.parent) {
      const found = holderIn(scope, id);
      if (found) return found;
    }
    return holders[0];
  }

  unique(id: string, from: PageNode): string {
    const holders = this.#holders.get(id) ?? [];
    if (holders.length < 2 || !from.isInShadow || !this.referenced.has(id)) return id;
    return `${id}~${holders.indexOf(this.find(id, from) as PageNode)}`;
  }
}

function holderIn(node: PageNode, id: string): PageNode | undefined {
  if (node.attributes.get("id") === id) return node;
  for (const child of node.children) {
    const found = isElement(child) && holderIn(child, id);
    if (found) return found;
  }
  return undefined;
}

/** Names and values in turn. */
export function attributesOf(node: PageNode, ids: Ids): string[] {
  const { tag, attributes } = node;
  const kept: string[] = [];
  for (const [name, value] of attributes) {
    if (name === "id" || REFERENCES.has(name)) {
      kept.push(
        name,
        value.replace(/\S+/g, (id) => ids.unique(id, node)),
      );
    } else if (name === "class") kept.push(name, value.slice(0, MAX_CLASS));
    else if (name === "xlink:href") kept.push("href", value);
    else if (TOOLTIP.test(name) && !attributes.get("title")) kept.unshift("title", value);
    else if (name === "value" && tag === "input" && !isValueFixed(node)) continue;
    else if ((name === "src" || name === "href") && value.startsWith("data:")) continue;
    else if (KEPT.has(name) || name.startsWith("aria-")) kept.push(name, value);
  }
  return kept;
}

/** Frameworks copy what is typed into the attribute, passwords included. */
const isValueFixed = ({ attributes }: PageNode): boolean =>
  /^(?:submit|button|reset|image|checkbox|radio)$/i.test(attributes.get("type") ?? "");
