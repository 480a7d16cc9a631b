// What a request tells of the page that made it: Referrer Policy §8.3, and Fetch's "append a request Origin header".

import { lowerCase } from "../../base/text/unicode.ts";
import { URL } from "../../base/text/url.ts";

const POLICY = /^(no-referrer(-when-downgrade)?|same-origin|(strict-)?origin(-when-cross-origin)?|unsafe-url)$/;
const LONGEST_REFERRER = 4096;

export const isReferrerPolicy = (word: string): boolean => POLICY.test(word);

/** The last known word of a header's list. */
function parsePolicy(text: string): string {
  const words = text.split(",").map((word) => lowerCase(word.trim()));
  return words.findLast(isReferrerPolicy) ?? "strict-origin-when-cross-origin";
}

const isTrustworthy = ({ protocol, hostname }: URL): boolean =>
  protocol === "https:" || /^(127(\.\d+){3}|\[::1\]|(.*\.)?localhost\.?)$/.test(hostname);

export type ReferrerContext = { from: string; to: string; method: string; policy?: string };

/** The `referer` and `origin` headers, where each is sent. */
export function referrerHeaders({ from, to, method, policy: stated = "" }: ReferrerContext): Record<string, string> {
  const [source, target, policy] = [new URL(from), new URL(to), parsePolicy(stated)];
  const isCrossOrigin = source.origin !== target.origin;
  const isPrivate = source.origin === "null" || policy === "no-referrer" || (policy === "same-origin" && isCrossOrigin);
  const guardsDowngrade = policy.startsWith("strict-") || policy.endsWith("-downgrade");
  const headers: Record<string, string> = {};

  if (!isPrivate && !(guardsDowngrade && isTrustworthy(source) && !isTrustworthy(target))) {
    source.username = source.password = source.hash = "";
    const isOriginOnly = policy.endsWith("-cross-origin") ? isCrossOrigin : /^(strict-)?origin$/.test(policy);
    headers.referer = isOriginOnly || source.href.length > LONGEST_REFERRER ? `${source.origin}/` : source.href;
  }
  if (method !== "GET") {
    const leavesTls = guardsDowngrade && source.protocol === "https:" && target.protocol !== "https:";
    headers.origin = isPrivate || leavesTls ? "null" : source.origin;
  }
  return headers;
}
