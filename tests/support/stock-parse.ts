import { type DefaultTreeAdapterTypes, parse } from "parse5";
import { isText, type Node } from "../../host-shared/web/contract/dom.ts";

type Outline = string | [tag: string, namespace: string, attributes: string[][], children: Outline[]];

/** A parsed tree as plain data, to compare with `stockOutline`. */
export function outline(node: Node): Outline {
  if (isText(node)) return node.text;
  return [node.tag, node.namespace, node.attrs.map(({ name, value }) => [name, value]), node.children.map(outline)];
}

/** What unmodified parse5 makes of a document, less comments and the text of scripts. */
export function stockOutline(html: string): Outline {
  const root = parse(html, { scriptingEnabled: false }).childNodes.find((node) => "tagName" in node);
  return outlineOf(root!);
}

function outlineOf(element: DefaultTreeAdapterTypes.Element): Outline {
  const children: Outline[] = [];
  for (const child of element.childNodes) {
    if ("tagName" in child) children.push(outlineOf(child));
    else if ("value" in child && element.tagName !== "script") {
      children.push(typeof children.at(-1) === "string" ? children.pop() + child.value : child.value);
    }
  }
  return [element.tagName, element.namespaceURI, element.attrs.map(({ name, value }) => [name, value]), children];
}
