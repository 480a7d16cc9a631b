import { defaultTreeAdapter, html as names, Parser, type TreeAdapter, type TreeAdapterTypeMap } from "parse5";
import { URL } from "../../base/text/url.ts";
import {
  type Attribute,
  attribute,
  type Document,
  type Element,
  hasAttribute,
  indexTree,
  isText,
  type Node,
} from "../contract/dom.ts";
import { checkAttributes, checkDepth, checkOpenElements, ParseBudget } from "./limits.ts";
import { StridingTokenizer } from "./tokenizer.ts";

type Tree = TreeAdapterTypeMap<Node, Element, Node, Element, Element, Element, Node, Node, Element, Node>;

const COMMENT: Node = { tag: "#text", text: "", parent: null };
/** Old pages open these by the hundred and close none. Past a few dozen they change nothing that is read. */
const FORMATTING = new Set("b big code em font i nobr s small span strike strong tt u".split(" "));
const MAX_REOPENED = 32;
/** A tree that is not this deep is left exactly as the standard builds it. */
const FLATTENED_FROM = 200;

/** Parses as a browser with scripts off would. `inherited` is what a `srcdoc` frame takes from the page around it. */
export function parseDocument(
  html: string,
  url: string,
  encoding: string,
  inherited = { baseUrl: url, allowance: new ParseBudget() },
): Document {
  const nesting = { deepest: 0 };
  const parser = new Parser<Tree>({ scriptingEnabled: false, treeAdapter: leanAdapter(inherited.allowance, nesting) });
  const tokenizer = new StridingTokenizer(parser);
  parser.tokenizer = tokenizer;
  forgetOldFormatting(parser);
  tokenizer.read(html);

  const root = parser.document.children[0] as Element;
  root.parent = null;
  const { elements, tags, ids } = indexTree(nesting.deepest > FLATTENED_FROM ? flattened(root) : root, checkDepth);
  const base = tags
    .get("base")
    ?.map((element) => attribute(element, "href"))
    .find((href) => href !== undefined);
  const baseUrl = (base !== undefined && URL.parse(base, inherited.baseUrl)?.href) || inherited.baseUrl;
  return { root, elements, tags, ids, url, baseUrl, encoding };
}

/** The parser reopens each unclosed formatting tag in every later block, which would multiply them. */
function forgetOldFormatting({ activeFormattingElements: list }: Parser<Tree>): void {
  const push = list.pushElement.bind(list);
  list.pushElement = (element, token) => {
    push(element, token);
    let entry = list.newest;
    for (let count = 0; count < MAX_REOPENED && entry && "element" in entry; count++) entry = entry.older;
    if (entry && "element" in entry && entry.element.tag !== "a") list.removeEntry(entry);
  };
}

/** Takes out formatting tags that lie deep inside others, and leaves their content in their place. */
function flattened(root: Element): Element {
  const pending: [Element, number][] = [[root, 0]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [element, outer] = next;
    const depth = outer + Number(FORMATTING.has(element.tag));
    const unread = element.children.reverse();
    element.children = [];
    for (let node = unread.pop(); node; node = unread.pop()) {
      if (!isText(node) && depth >= MAX_REOPENED && FORMATTING.has(node.tag) && !isHiding(node)) {
        for (const child of node.children.reverse()) unread.push(child);
        continue;
      }
      node.parent = element;
      element.children.push(node);
      if (!isText(node)) pending.push([node, depth]);
    }
  }
  return root;
}

const isHiding = (element: Element): boolean =>
  hasAttribute(element, "hidden") || /none|hidden/i.test(attribute(element, "style") ?? "");

function createElement(tag: string, namespace: string, attrs: Attribute[]): Element {
  return { tag, namespace, attrs, children: [], parent: null, index: -1, parserForm: null };
}

/** Builds `dom.ts` nodes within the limits, and notes how deeply they nest. Only what parsing without source locations calls is here. */
function leanAdapter(allowance: ParseBudget, nesting: { deepest: number }): TreeAdapter<Tree> {
  const templateContents = new Map<Element, Element>();
  let mode = names.DOCUMENT_MODE.NO_QUIRKS;
  let depth = 0;

  function insertAt(parent: Element, node: Node, position: number): void {
    if (node === COMMENT) return;
    // Most elements have one child, and a first `push` would make room for seventeen.
    if (parent.children.length === 0) parent.children = [node];
    else if (position === parent.children.length) parent.children.push(node);
    else parent.children.splice(position, 0, node);
    node.parent = parent;
  }

  function insertTextAt(parent: Element, text: string, position: number): void {
    if (parent.tag === "script") return;
    const previous = position > 0 ? parent.children[position - 1] : undefined;
    if (previous && isText(previous)) previous.text += text;
    else {
      allowance.spend();
      insertAt(parent, { tag: "#text", text, parent }, position);
    }
  }

  const adapter: Partial<TreeAdapter<Tree>> = {
    createDocument: () => createElement("#document", "", []),
    createDocumentFragment: () => createElement("#fragment", "", []),
    createCommentNode: () => COMMENT,
    createElement(tag, namespace, attrs) {
      allowance.spend(attrs.length);
      return createElement(tag, namespace, attrs);
    },
    onElementCreated(element, { formElement }) {
      element.parserForm = formElement;
    },
    onItemPush() {
      checkOpenElements(++depth);
      nesting.deepest = Math.max(nesting.deepest, depth);
    },
    onItemPop: () => void depth--,
    appendChild: (parent, node) => insertAt(parent, node, parent.children.length),
    insertBefore: (parent, node, reference) => insertAt(parent, node, parent.children.lastIndexOf(reference)),
    insertText: (parent, text) => insertTextAt(parent, text, parent.children.length),
    insertTextBefore: (parent, text, reference) => insertTextAt(parent, text, parent.children.lastIndexOf(reference)),
    detachNode(node) {
      node.parent?.children.splice(node.parent.children.lastIndexOf(node), 1);
      node.parent = null;
    },
    adoptAttributes(element, attrs) {
      defaultTreeAdapter.adoptAttributes(element as never, attrs);
      checkAttributes(element.attrs.length);
    },
    // A declarative shadow root is shown without scripts, so its content stays in the tree.
    setTemplateContent: (template, content) =>
      void templateContents.set(template, hasAttribute(template, "shadowrootmode") ? template : content),
    getTemplateContent: (template) => templateContents.get(template) as Element,
    setDocumentType() {},
    setDocumentMode(_document, documentMode) {
      mode = documentMode;
    },
    getDocumentMode: () => mode,
    getFirstChild: (parent) => parent.children[0] ?? null,
    getChildNodes: (parent) => parent.children,
    getParentNode: (node) => node.parent,
    getAttrList: (element) => element.attrs,
    getTagName: (element) => element.tag,
    getNamespaceURI: (element) => element.namespace as names.NS,
    getNodeSourceCodeLocation: () => null,
  };
  return adapter as TreeAdapter<Tree>;
}
