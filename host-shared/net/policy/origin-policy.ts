// Decides whether one hop may leave, and whether it must be written ahead first. It sends and records nothing.

import { failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";
import type { Permits } from "../../base/values/records.ts";
import type { RequestDetail } from "../../base/values/sealed-request.ts";
import type { EffectScope } from "../../runtime/pipeline/service.ts";
import { fixedAddresses, hostOf, isPublic } from "../http/addresses.ts";
import type { WebRequest } from "../http/http.ts";
import type { Transport } from "../http/transport.ts";
import { verbOf } from "./acting-url.ts";
import { antiForgeryTokens, hasUnsafeMethod } from "./changes.ts";
import type { ShownLinks } from "./shown-links.ts";

export type PolicyContext = {
  caller: { dappId?: string };
  scope: Pick<EffectScope, "permits">;
  transport: Pick<Transport, "features">;
  links: ShownLinks;
};

/** What the policy needs to know of the redirects that led to a hop. */
export type PolicyHistory = {
  /** The caller's own request. */
  first: WebRequest;
  /** Its address, with the tokens that its placeholders stand for. */
  firstUrl: string;
  /** The origins to which a hop was written ahead. */
  writtenAheadTo: readonly string[];
  /** The verb in the address of the latest hop, if that was logged in. */
  verb?: string;
};

/** Only a browser's request can be a query by POST, or hold typed text that no form shows. */
type PolicyRequest = { request: WebRequest; url: URL; isLoggedIn: boolean; isQuery?: boolean; isComposed?: boolean };

export type PolicyDecision = {
  permits: Permits;
  /** It would need no approval if it only read. */
  mayRead: boolean;
  /** It makes a change that no earlier hop began. */
  isChange: boolean;
  /** It is recorded before it leaves, may need an approval, and is sent only once. */
  needsWriteAhead: boolean;
  /** Why, if it looks like a plain read. */
  why?: RequestDetail["why"];
  /** The word by which a logged-in address says that it acts. */
  verb?: string;
};

/** `url` is the one that is sent, with its secrets restored. Throws if the destination is refused outright. */
export function applyPolicy(
  context: PolicyContext,
  { request, url, isLoggedIn, isQuery, isComposed }: PolicyRequest,
  history: PolicyHistory,
): PolicyDecision {
  const permits = permitsAt(url, context);
  // A redirect can pass on what the caller wrote, so every hop is as composed as the first.
  const mayRead = permits.read && (permits.compose || !(isComposed || context.links.isComposed(history.first)));
  const isPlainChange =
    (hasUnsafeMethod(request) && !isQuery) ||
    antiForgeryTokens(url).some((token) => tokenCounts(token, request, url, history));
  const answersWriteAhead = request.redirectedBy === url.origin && history.writtenAheadTo.includes(url.origin);
  const verb = isLoggedIn ? verbOf(url) : undefined;
  // A site may take one act through several addresses, as from /logout to /logout/.
  const acts = verb !== undefined && !(answersWriteAhead && verb === history.verb);
  const isChange = isPlainChange || acts;
  const why = isPlainChange ? undefined : acts ? "acts" : permits.read && !permits.compose ? "composed" : undefined;
  return { permits, mayRead, isChange, needsWriteAhead: isChange || !(mayRead || answersWriteAhead), why, verb };
}

function permitsAt(url: URL, { scope, transport, caller }: PolicyContext): Permits {
  const { origin, protocol } = url;
  if (protocol !== "http:" && protocol !== "https:")
    throw failure("destination_denied", { origin: protocol.slice(0, 40), reason: "scheme" });
  const permits = scope.permits(url);
  if (!permits.read && permits.confined)
    throw failure("destination_denied", { origin, reason: "confined", dappId: caller.dappId });
  if (permits.named) return permits;
  if (fixedAddresses(hostOf(url))?.some((address) => !isPublic(address)))
    throw failure("destination_denied", { origin, reason: "private" });
  if (transport.features.includes("addresses")) return permits;
  const remedy = `The operator can allow it by name: counterfoil allow ${origin}`;
  throw failure("unsupported", { feature: "Checking an origin's addresses from this host", remedy });
}

/**
 * A token that a site adds to its own redirect is the site's affair. One that comes from another origin counts, and so
 * does one that the caller wrote, or an open redirect would be a way round the rule.
 */
function tokenCounts(token: string, request: WebRequest, { origin }: URL, history: PolicyHistory): boolean {
  if (request === history.first || request.redirectedBy !== origin) return true;
  if (history.writtenAheadTo.includes(origin)) return false;
  const written = percentDecoded(percentDecoded(`${history.first.url} ${history.firstUrl}`));
  return written.includes(token) || antiForgeryTokens(new URL(request.url)).some((shown) => written.includes(shown));
}
