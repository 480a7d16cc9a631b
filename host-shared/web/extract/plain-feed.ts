// RSS and Atom feeds.

import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { decodeHTML } from "entities/decode";
import { headingOf, linkTo, proseOf } from "./plain-parts.ts";
import type { UnitNode } from "./unit-node.ts";

/** The parser recurses, and a stack's size varies with the host. */
const MAX_DEPTH = 100;
const DETAILS = /^(?:pubDate|published|updated|dc:date|author|dc:creator|category)$/;
const BODIES = ["content:encoded", "content", "description", "summary", "subtitle"];
const BLOCK_TAG = /<\/?(?:p|br|div|li|tr|td|th|h[1-6]|blockquote|pre)\b[^<>]*>/i;

/** Reads each item as a heading that links to it, its date and author, and its text. Undefined for other XML. */
export function readFeed(text: string, url: string): UnitNode[] | undefined {
  const root = /<(?:rss|feed|rdf:RDF)[\s>]/.test(text.slice(0, 4096)) ? rootOf(text) : undefined;
  const channel = root?.name === "feed" ? root : root && childrenOf(root, /^channel$/)[0];
  if (!root || !channel) return undefined;
  const items = [...new Set([channel, root])].flatMap((parent) => childrenOf(parent, /^(?:item|entry)$/));
  return [readItem(channel, 1, url), ...items.map((item) => readItem(item, 2, url))].flat();
}

function rootOf(text: string): XmlElement | undefined {
  let depth = 0;
  for (const [token] of text.matchAll(
    /<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<!--[\s\S]*?(?:-->|$)|<[^!?](?:"[^"<]*"|'[^'<]*'|[^<>"']){0,2000}>?/g,
  )) {
    if (token[1] !== "!" && !token.endsWith("/>")) depth += token[1] === "/" ? -1 : 1;
    if (depth > MAX_DEPTH) return undefined;
  }
  try {
    return parseXml(text.trimStart(), { resolveUndefinedEntity: (entity) => decodeHTML(entity) }).root ?? undefined;
  } catch {
    return undefined;
  }
}

function readItem(item: XmlElement, level: number, url: string): UnitNode[] {
  const [named] = childrenOf(item, /^title$/);
  const title = (named?.attributes.type === "html" ? paragraphsOf(named).join(" ") : named?.text) ?? "";
  const links = childrenOf(item, /^(?:link|enclosure)$/);
  const isAttached = ({ name, attributes }: XmlElement): boolean =>
    name === "enclosure" || attributes.rel === "enclosure";
  const addressOf = ({ attributes, text }: XmlElement): string => attributes.href ?? attributes.url ?? text.trim();
  const own = links.find((link) => !isAttached(link) && (link.attributes.rel ?? "alternate") === "alternate");
  const link = linkTo(own && addressOf(own), title, url);
  const details = childrenOf(item, DETAILS).map(({ name, attributes, children }) => {
    const words = attributes.term ?? children.map((child) => ("text" in child ? child.text : "")).join(" ");
    return `${name.replace("dc:", "")}: ${words.trim()}`;
  });
  const bodies = BODIES.flatMap((name) => childrenOf(item, new RegExp(`^${name}$`))).flatMap(paragraphsOf);
  return [
    headingOf(link ? [link] : proseOf(title), level),
    ...proseOf(details.join(", ")),
    ...[...new Set(bodies)].flatMap(proseOf),
    ...links.filter(isAttached).flatMap((file) => linkTo(addressOf(file), "", url) ?? []),
  ];
}

/** RSS holds escaped HTML. Atom holds plain text, unless its `type` says otherwise. */
function paragraphsOf(element: XmlElement): string[] {
  const { name, attributes, text } = element;
  if (attributes.type === "xhtml") return [spacedText(element)];
  if (name !== "description" && name !== "content:encoded" && !attributes.type?.endsWith("html")) return [text];
  const shown = text.replace(/<(script|style)\b[\s\S]*?(?:<\/\1>|$)|<!--[\s\S]*?(?:-->|$)/gi, "");
  return shown.split(BLOCK_TAG).map((html) => decodeHTML(html.replace(/<\/?[a-z][^<>]*>/gi, "")));
}

function spacedText({ name, children }: XmlElement): string {
  const parts = children.map((child) =>
    child instanceof XmlElement ? spacedText(child) : "text" in child ? child.text : "",
  );
  return BLOCK_TAG.test(`<${name}>`) ? ` ${parts.join("")} ` : parts.join("");
}

const childrenOf = ({ children }: XmlElement, name: RegExp): XmlElement[] =>
  children.filter((child): child is XmlElement => child instanceof XmlElement && name.test(child.name));
