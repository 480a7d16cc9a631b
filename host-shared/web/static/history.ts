// A page and the way back from it. A history never changes, so a failed step simply keeps the one that it had.

import { failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import { withoutFragment } from "../../base/web-url.ts";
import type { FieldChange, WebRequest, WebResponse } from "../../net/http/http.ts";
import { antiForgeryTokens } from "../../net/policy/changes.ts";
import type { TypedField } from "../contract/engine.ts";
import { referrerHeaders } from "./forms/index.ts";
import type { StaticPage } from "./page.ts";

const MAX_VISITS = 50;
const MAX_KEPT_BYTES = 2_000_000;
const MAX_REFRESHES = 5;
/** A page that waits longer before it refreshes means to be read. */
const MAX_REFRESH_SECONDS = 1;

/** A submission's answer cannot be fetched again, so it is `kept` for as long as there is room. */
export type Visit = { url: string; isRepeatable: boolean; kept?: WebResponse; typed?: readonly TypedField[] };

/** The last visit is the page's own. */
export type History = { page: StaticPage; visits: readonly Visit[] };

export type Loader = {
  fetch(request: WebRequest, changes?: FieldChange[]): Promise<WebResponse>;
  read(response: WebResponse): Promise<StaticPage>;
};

/** Returns the history with that as all that has been typed into its page. */
export const withTyped = ({ page, visits }: History, typed: readonly TypedField[]): History => ({
  page,
  visits: visits.map((visit, at) => (at === visits.length - 1 ? { ...visit, typed } : visit)),
});

export const addressed = (url: string): WebRequest => ({ method: "GET", url, headers: {} });

/** Reads a response and follows its refreshes. The page that they end at comes after those visits. */
export async function arrive(first: WebResponse, earlier: readonly Visit[], loader: Loader): Promise<History> {
  let response = first;
  for (let refreshes = 0; ; refreshes++) {
    const page = await loader.read(response);
    const next = refreshRequest(page, response.method);
    if (!next) return { page, visits: withVisit(earlier, response) };
    if (refreshes === MAX_REFRESHES) {
      throw failure("limit_exceeded", { what: "A chain of refreshing pages", limit: MAX_REFRESHES, unit: "refreshes" });
    }
    response = await loader.fetch(next);
  }
}

/** Loads the last of those visits again, without repeating a submission. */
export async function revisit(visits: readonly Visit[], loader: Loader, mayUseKept: boolean): Promise<History> {
  const visit = visits.at(-1);
  if (!visit) throw failure("no_history");
  const { url, isRepeatable, kept } = visit;
  if (isRepeatable) return arrive(await loader.fetch({ ...addressed(url), from: url }), visits.slice(0, -1), loader);
  if (kept && mayUseKept) return { page: await loader.read(kept), visits };
  throw failure("not_repeatable", { url });
}

function refreshRequest(
  { refresh, url: from, referrerPolicy: policy }: StaticPage,
  method: string,
): WebRequest | undefined {
  if (!refresh || refresh.seconds > MAX_REFRESH_SECONDS || !/^https?:/.test(refresh.url)) return undefined;
  if (method === "GET" && withoutFragment(refresh.url) === withoutFragment(from)) return undefined;
  return {
    ...addressed(refresh.url),
    headers: referrerHeaders({ from, to: refresh.url, method: "GET", policy }),
    from,
  };
}

function withVisit(earlier: readonly Visit[], response: WebResponse): Visit[] {
  const { url, method, acted } = response;
  const isRepeatable = method === "GET" && !acted && antiForgeryTokens(new URL(url)).length === 0;
  const visits = [...earlier.slice(1 - MAX_VISITS), { url, isRepeatable, kept: isRepeatable ? undefined : response }];
  let room = MAX_KEPT_BYTES;
  return visits
    .reverse()
    .map((visit) => {
      room -= visit.kept?.body.length ?? 0;
      return visit.kept && room < 0 ? { ...visit, kept: undefined } : visit;
    })
    .reverse();
}
