// A frame's tree, as lean as extraction and forms allow. Comments, doctypes and script text are not kept.

export type Attribute = { name: string; value: string };

export type Element = {
  /** The lower-case local name. A document's root is `html`. */
  tag: string;
  namespace: string;
  attrs: Attribute[];
  children: Node[];
  parent: Element | null;
  /** Position among the document's elements, in tree order. */
  index: number;
  /** The parser's form element pointer when this was made, which owns controls misnested in tables. Only engines read it. */
  parserForm: Element | null;
};

export type Text = { tag: "#text"; text: string; parent: Element | null };
export type Node = Element | Text;

export type Document = {
  root: Element;
  /** Every element, in tree order. */
  elements: Element[];
  /** The elements with each tag, in tree order. */
  tags: Map<string, Element[]>;
  /** The first element with each id. */
  ids: Map<string, Element>;
  url: string;
  /** What relative URLs resolve against: `<base href>`, else `url`. */
  baseUrl: string;
  /** The WHATWG encoding's name, in lower case. */
  encoding: string;
};

export const isText = (node: Node): node is Text => node.tag === "#text";

export function attribute(element: Element, name: string): string | undefined {
  for (const attr of element.attrs) if (attr.name === name) return attr.value;
  return undefined;
}

export const withTag = ({ tags }: Document, tag: string): readonly Element[] => tags.get(tag) ?? [];

export const hasAttribute = (element: Element, name: string): boolean => attribute(element, name) !== undefined;

export const childWithTag = (element: Element, tag: string): Element | undefined =>
  element.children.find((child) => child.tag === tag) as Element | undefined;

/** The index of an element's last descendant, or its own. */
export function lastIndexIn(element: Element): number {
  const last = element.children.findLast((child) => !isText(child));
  return last ? lastIndexIn(last as Element) : element.index;
}

/** The nearest ancestor with that tag. */
export function ancestor(element: Element, tag: string): Element | null {
  let node = element.parent;
  while (node && node.tag !== tag) node = node.parent;
  return node;
}

export function textContent(node: Node): string {
  return isText(node) ? node.text : node.children.map(textContent).join("");
}

export function addTo<Key>(groups: Map<Key, Element[]>, key: Key, element: Element): void {
  const group = groups.get(key);
  if (group) group.push(element);
  else groups.set(key, [element]);
}

/** Splits a list of classes or ids. */
export const tokensOf = (list: string): string[] => list.split(/[\t\n\f\r ]+/);

const CONTROL_TAGS = new Set(["input", "button", "select", "textarea"]);

/** Whether it is a submittable element (§4.10.2). An `<input>` inside SVG is not. */
export const isControl = (element: Element): boolean =>
  CONTROL_TAGS.has(element.tag) && element.namespace === "http://www.w3.org/1999/xhtml";

/** By the rules for parsing non-negative integers (§2.3.4.2), which ignore what follows the digits. */
export function countAttribute(element: Element, name: string): number | undefined {
  const digits = attribute(element, name)?.match(/^[\t\n\f\r ]*(?:\+?(\d+)|-(0+)(?!\d))/);
  const count = Number(digits?.[1] ?? digits?.[2]);
  return count < 2 ** 31 ? count : undefined;
}

const isProgram = (element: Element): boolean => /^$|module|script/i.test(attribute(element, "type") ?? "");

export const hasScripts = (document: Document): boolean =>
  withTag(document, "script").some(isProgram) || document.elements.some((element) => hasAttribute(element, "onclick"));

/** Numbers a finished tree's elements, and returns a document's tables of them. `checkDepth` may throw. */
export function indexTree(
  root: Element,
  checkDepth: (depth: number) => void,
): Pick<Document, "elements" | "tags" | "ids"> {
  const elements: Element[] = [];
  const ids = new Map<string, Element>();
  const tags = new Map<string, Element[]>();
  const enter = (element: Element, depth: number): void => {
    checkDepth(depth);
    element.index = elements.push(element) - 1;
    const id = attribute(element, "id");
    if (id && !ids.has(id)) ids.set(id, element);
    addTo(tags, element.tag, element);
    for (const child of element.children) if (!isText(child)) enter(child, depth + 1);
  };
  enter(root, 1);
  return { elements, tags, ids };
}
