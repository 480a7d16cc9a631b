import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";
import { attribute, type Document } from "../dom.ts";
import type { Source, UnitAction, Zone } from "../page.ts";
import { Draft } from "./draft.ts";
import { ariaStates } from "./fields.ts";

const FOLLOWING: readonly UnitAction[] = ["follow", "download"];
const QUERY_ESCAPES = ` "#'<>`;

/** Parses a URL as its document would, with the query in the document's encoding. */
export function resolveUrl(href: string, { baseUrl, encoding }: Document): string | undefined {
  const isLegacy = !encoding.startsWith("utf-") && encoding !== "replacement" && /[^\0-\x7f]/.test(href);
  const encoded = isLegacy
    ? href.trim().replace(/(?<=^[^?#]*\?)[^#]+/, (query) => percentEncodeAfterEncoding(encoding, query, QUERY_ESCAPES))
    : href;
  return URL.parse(encoded, baseUrl)?.href;
}

/** A link's unit. One that only a script could follow is `inert`. */
export function linkDraft(name: string, href: string | undefined, zone: Zone, source: Source): Draft {
  const link = new Draft("link", name, zone, source);
  const url = href === undefined ? undefined : resolveUrl(href, source.document);
  const states = ariaStates(source.element);
  if (url === undefined || url.startsWith("javascript:")) states.push("inert");
  else {
    link.destination = url;
    link.actions = FOLLOWING;
    if (href === "#" && attribute(source.element, "onclick")) states.push("inert");
  }
  if (states.length > 0) link.states = states;
  link.identity = attribute(source.element, "id");
  return link;
}
