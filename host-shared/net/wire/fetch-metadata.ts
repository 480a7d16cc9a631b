// The Sec-Fetch headers of the Fetch Metadata standard.

import { URL } from "../../base/text/url.ts";
import type { WebRequest } from "../http/http.ts";
import type { Transport } from "../http/transport.ts";

const SITES = ["none", "same-origin", "same-site", "cross-site"] as const;
type FetchSite = (typeof SITES)[number];

const NAVIGATION = { "sec-fetch-mode": "navigate", "sec-fetch-user": "?1", "sec-fetch-dest": "document" };
const STYLESHEET = { "sec-fetch-mode": "no-cors", "sec-fetch-dest": "style" };

/** Any other request says what it accepts. */
export const isNavigation = ({ headers }: WebRequest): boolean => headers.accept === undefined;

/** A transport for one request and its redirects. A call to an API is no browser's, and gets no metadata. */
export function withFetchMetadata(transport: Transport, request: WebRequest): Transport {
  const purpose = isNavigation(request) ? NAVIGATION : request.headers.accept?.startsWith("text/css") && STYLESHEET;
  // A host that cannot set cookies is a browser, which sends these by itself.
  if (!purpose || !transport.features.includes("cookies")) return transport;
  let farthest = 0;
  return {
    features: transport.features,
    check: (destination) => transport.check(destination),
    close: () => transport.close(),
    async send(hop) {
      farthest = Math.max(farthest, SITES.indexOf(await relationOf(request.from, hop.url)));
      if (!isTrustworthy(hop.url)) return transport.send(hop);
      const headers = { "sec-fetch-site": SITES[farthest] as FetchSite, ...purpose, ...hop.headers };
      return transport.send({ ...hop, headers });
    },
  };
}

async function relationOf(from: string | undefined, url: URL): Promise<FetchSite> {
  if (from === undefined) return "none";
  const page = new URL(from);
  if (page.origin === url.origin) return "same-origin";
  const { siteOf } = await import("../cookies/rules.ts");
  return siteOf(page) === siteOf(url) ? "same-site" : "cross-site";
}

const isTrustworthy = ({ protocol, hostname }: URL): boolean =>
  protocol === "https:" || /^127(?:\.\d+){3}$|^\[::1]$|(?:^|\.)localhost\.?$/.test(hostname);
