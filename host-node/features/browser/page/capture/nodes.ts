// Chromium's `DOMSnapshot`, as a tree. It is the flat tree, so open and closed shadow roots are already in place.

/** The computed styles to ask for, in the order of `Style`. */
export const STYLES = [
  "display",
  "visibility",
  "cursor",
  "opacity",
  "white-space-collapse",
  "position",
  "content-visibility",
  "flex-direction",
  "background-image",
  "mask-image",
  "content",
];

export type Style = {
  display: string;
  visibility: string;
  cursor: string;
  opacity: string;
  whiteSpace: string;
  position: string;
  contentVisibility: string;
  isColumn: boolean;
  hasPicture: boolean;
};

export type PageNode = {
  /** In lower case. Text has `#text`, and generated content `::before` or `::after`. */
  tag: string;
  backendNodeId: number;
  attributes: Map<string, string>;
  parent?: PageNode;
  children: PageNode[];
  text: string;
  /** Set if it has a box of its own. */
  style?: Style;
  box?: { left: number; top: number; width: number; height: number };
  /** Whether it or anything in it has a box. */
  isLaidOut: boolean;
  /** The characters of text that it shows. */
  length: number;
  /** Whether it listens for a click, a press or a release of the mouse. */
  listens: boolean;
  isInShadow: boolean;
  value?: string;
  /** Checked, or for an option selected. */
  isOn: boolean;
  /** What a frame of the same process shows. */
  content?: PageDocument;
};

export type PageDocument = {
  root?: PageNode;
  nodes: PageNode[];
  frameId: string;
  url: string;
  baseUrl: string;
  scrollTop: number;
};

type Flags = { index: number[] };
type Values = Flags & { value: number[] };
type RawDocument = {
  documentURL: number;
  baseURL: number;
  frameId: number;
  scrollOffsetY?: number;
  nodes: Record<"parentIndex" | "nodeType" | "nodeName" | "nodeValue" | "backendNodeId", number[]> &
    Record<"inputValue" | "textValue" | "contentDocumentIndex" | "shadowRootType", Values> &
    Record<"inputChecked" | "optionSelected" | "isClickable", Flags> & { attributes: number[][] };
  layout: { nodeIndex: number[]; styles: number[][]; bounds: number[][]; text: number[] };
};
export type RawSnapshot = { documents: RawDocument[]; strings: string[] };

const [ELEMENT, TEXT] = [1, 3];
const NO_ATTRIBUTES = new Map<string, string>();

export const isGenerated = ({ tag }: PageNode): boolean => tag === "::before" || tag === "::after";
export const isElement = ({ tag }: PageNode): boolean => tag[0] !== "#" && tag[0] !== ":";
export const roleOf = ({ attributes }: PageNode): string => attributes.get("role")?.trim().split(" ")[0] ?? "";

export function closest(node: PageNode | undefined, test: (node: PageNode) => boolean): PageNode | undefined {
  let at = node;
  while (at && !test(at)) at = at.parent;
  return at;
}

export const descendantsOf = (node: PageNode): PageNode[] =>
  node.children.flatMap((child) => [child, ...descendantsOf(child)]);

export const textIn = (node: PageNode): string =>
  node.tag === "#text" ? node.text : node.children.map(textIn).join("");

/** Returns the top document, which leads to the others. */
export function readDocuments({ documents, strings }: RawSnapshot): PageDocument {
  const string = (index: number | undefined): string => strings[index ?? -1] ?? "";

  function read(raw: RawDocument): PageDocument {
    const { parentIndex, nodeType, nodeName, nodeValue, backendNodeId, attributes, ...rare } = raw.nodes;
    const nodes = parentIndex.map((_, at): PageNode => {
      const pairs = attributes[at] ?? [];
      const named = pairs.length > 0 ? new Map<string, string>() : NO_ATTRIBUTES;
      for (let each = 0; each < pairs.length; each += 2) named.set(string(pairs[each]), string(pairs[each + 1]));
      const isKept = nodeType[at] === ELEMENT || nodeType[at] === TEXT;
      return {
        tag: isKept ? string(nodeName[at]).toLowerCase() : "#other",
        backendNodeId: backendNodeId[at] as number,
        attributes: named,
        children: [],
        text: string(nodeValue[at]),
        isLaidOut: false,
        length: 0,
        listens: false,
        isInShadow: false,
        isOn: false,
      };
    });
    const nodeAt = (index: number): PageNode => nodes[index] as PageNode;
    for (const index of rare.isClickable.index) nodeAt(index).listens = true;
    for (const index of rare.shadowRootType.index) nodeAt(index).isInShadow = true;
    for (const index of [...rare.inputChecked.index, ...rare.optionSelected.index]) nodeAt(index).isOn = true;
    for (const { index, value } of [rare.inputValue, rare.textValue]) {
      for (const [at, node] of index.entries()) nodeAt(node).value = string(value[at]);
    }
    for (const [at, node] of rare.contentDocumentIndex.index.entries()) {
      nodeAt(node).content = read(documents[rare.contentDocumentIndex.value[at] as number] as RawDocument);
    }
    for (const [at, index] of raw.layout.nodeIndex.entries()) {
      const node = nodeAt(index);
      if (isGenerated(node)) node.text += string(raw.layout.text[at]);
      const [left = 0, top = 0, width = 0, height = 0] = raw.layout.bounds[at] ?? [];
      node.isLaidOut = true;
      node.box ??= { left, top, width, height };
      if (node.tag === "#text") node.length = node.text.trim().length;
      else node.style ??= styleOf((raw.layout.styles[at] ?? []).map(string));
    }
    for (const [at, node] of nodes.entries()) {
      node.parent = nodes[parentIndex[at] as number];
      if (node.tag !== "#other") node.parent?.children.push(node);
    }
    for (const { parent, isLaidOut, length } of nodes.toReversed()) {
      if (!parent) continue;
      parent.isLaidOut ||= isLaidOut;
      parent.length += length;
    }
    const [frameId, url, baseUrl] = [string(raw.frameId), string(raw.documentURL), string(raw.baseURL)];
    return {
      root: nodes[0]?.children.find(isElement),
      nodes,
      frameId,
      url,
      baseUrl,
      scrollTop: raw.scrollOffsetY ?? 0,
    };
  }
  return read(documents[0] as RawDocument);
}

function styleOf(values: string[]): Style {
  const [display = "", visibility = "", cursor = "", opacity = "", whiteSpace = "", position = "", ...rest] = values;
  const [contentVisibility = "", direction = "", ...pictures] = rest;
  const hasPicture = pictures.some((picture) => picture.startsWith("url("));
  return {
    display,
    visibility,
    cursor,
    opacity,
    whiteSpace,
    position,
    contentVisibility,
    isColumn: direction.startsWith("column"),
    hasPicture,
  };
}
