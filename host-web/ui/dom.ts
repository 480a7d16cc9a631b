/** Strings and numbers become text nodes, so no data is ever parsed as markup. The rest are left out. */
export type DomChild = Node | string | number | false | null | undefined | DomChild[];

/** A function listens for the event that its name gives (`onclick`). `true` sets an empty attribute. */
export type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

/** @example h("button", { class: "primary", onclick: approve }, "Approve ", id) */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: DomChild[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

/** Replaces all that an element holds. */
export function fill(element: Element, ...children: DomChild[]): void {
  element.replaceChildren(...nodesOf(children));
}

function nodesOf(child: DomChild): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === false || child === null || child === undefined) return [];
  return [typeof child === "number" ? String(child) : child];
}

/** Names and their values, as on a receipt. A pair with no value is left out. */
export function facts(pairs: [name: string, value: DomChild][]): HTMLElement {
  const rows = pairs.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "facts" }, ...rows.filter(Boolean));
}
