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
import { checkAttributes, checkDepth, ParseBudget } from "./limits.ts";
import { StridingTokenizer } from "./tokenizer.ts";

type Tree = TreeAdapterTypeMap<Node, Element, Node, Element, Element, Element, Node, Node, Element, Node>;

const COMMENT: Node = { tag: "#text", text: "", parent: null };

/** Parses as a browser with scripts off would. `inherited` is what a `srcdoc` frame takes from the page around it. */
export function parseDocument(
  html: string,
  url: string,
  encoding: string,
  inherited = { baseUrl: url, allowance: new ParseBudget() },
): Document {
  const parser = new Parser<Tree>({ scriptingEnabled: false, treeAdapter: leanAdapter(inherited.allowance) });
  const tokenizer = new StridingTokenizer(parser);
  parser.tokenizer = tokenizer;
  tokenizer.read(html);

  const root = parser.document.children[0] as Element;
  root.parent = null;
  const { elements, tags, ids } = indexTree(root, checkDepth);
  const base = tags
    .get("base")
    ?.map((element) => attribute(element, "href"))
    .find((href) => href !== undefined);
  const baseUrl = (base !== undefined && URL.parse(base, inherited.baseUrl)?.href) || inherited.baseUrl;
  return { root, elements, tags, ids, url, baseUrl, encoding };
}

function createElement(tag: string, namespace: string, attrs: Attribute[]): Element {
  return { tag, namespace, attrs, children: [], parent: null, index: -1, parserForm: null };
}

/** Builds `dom.ts` nodes within the limits. Only what parsing without source locations calls is here. */
function leanAdapter(allowance: ParseBudget): TreeAdapter<Tree> {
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
    onItemPush: () => checkDepth(++depth),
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
