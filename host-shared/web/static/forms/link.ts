// Following a hyperlink (HTML §4.6.4), and what a form's navigation shares with it.

import { failure } from "../../../base/errors/failure.ts";
import { withoutFragment } from "../../../base/web-url.ts";
import type { WebRequest } from "../../../net/http/http.ts";
import { isReferrerPolicy, referrerHeaders } from "../../../net/http/referrer.ts";
import { attribute, type Element, type Document as Tree } from "../../contract/dom.ts";
import { brief } from "../../contract/page.ts";
import { resolveUrl } from "../../contract/resolve-url.ts";
import { keyword } from "./control-types.ts";
import type { Source } from "./controls.ts";

/** Where a link or a form's action leads. Anything but the web is refused by name. */
export function destinationOf(reference: string, tree: Tree): URL {
  const url = resolveUrl(reference, tree);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw failure("unsupported", {
    feature: url ? `A ${JSON.stringify(brief(url.protocol))} address` : "An address that is not a valid URL",
    remedy: "Only http and https addresses can be opened, and scripts do not run.",
  });
}

/** Whether a browser would only scroll, and send nothing (§7.4.2.3.3, fragment navigations). */
export const staysOnPage = (url: string, pageUrl: string): boolean =>
  url.includes("#") && withoutFragment(url) === withoutFragment(pageUrl);

export const hidesReferrer = (element: Element): boolean =>
  /(^|[\t\n\f\r ])noreferrer($|[\t\n\f\r ])/.test(keyword(element, "rel") ?? "");

/** The request that following a link makes, or opening a frame or a media file. */
export function linkRequest({ element, document: tree }: Source, pagePolicy?: string): WebRequest {
  const reference = attribute(element, element.tag === "a" || element.tag === "area" ? "href" : "src") ?? "";
  const { href } = destinationOf(reference, tree);
  const ownPolicy = hidesReferrer(element) ? "no-referrer" : (keyword(element, "referrerpolicy") ?? "");
  const policy = isReferrerPolicy(ownPolicy) ? ownPolicy : pagePolicy;
  const headers = referrerHeaders({ from: tree.url, to: href, method: "GET", policy });
  return { method: "GET", url: href, headers, from: tree.url };
}
