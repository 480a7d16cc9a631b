// Fetches a page's style sheets. A sheet is the page's wish and not the caller's, so it gets only what the policy
// allows unasked: it never waits for an approval, restricts an agent, or changes a cookie.

import { BoundedMap } from "../../base/bounded-map.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import { URL } from "../../base/text/url.ts";
import type { EffectScope } from "../../runtime/pipeline/service.ts";
import type { CookieJar } from "../cookies/jar.ts";
import type { WebResponse } from "../http/http.ts";
import { type HopContext, type HopRequest, sendHop } from "./hop.ts";
import { ownerKey } from "./network.ts";
import { readRedacted } from "./read-response.ts";
import type { SheetRequest, SheetResponse } from "./sheet-reader.ts";
import { Watchdog } from "./watchdog.ts";

const MAX_REDIRECTS = 5;
const MAX_CACHED_BYTES = 20_000_000;
/** How long a sheet is kept if its server does not say. */
const DEFAULT_LIFETIME_MS = 600_000;
/** A failure is remembered too, or each page of the site would wait for it again. */
const FAILURE_LIFETIME_MS = 60_000;

type Context = HopContext & { scope: Pick<EffectScope, "time"> };
type Cached = { until: number } & ({ response: WebResponse } | { error: CounterfoilError });

export class SheetCache {
  readonly #entries = new BoundedMap<Cached>(MAX_CACHED_BYTES, [], {
    sizeOf: (entry) => 2000 + ("response" in entry ? entry.response.body.length : 0),
  });

  /** Each use keeps the sheet's blob again. It is stored once, and every step that needs it names it. */
  async get(context: Context, request: SheetRequest): Promise<SheetResponse> {
    const { url, status, headers, body } = await this.#response(context, request);
    return { url, status, type: headers["content-type"] ?? "", hash: await context.scope.keep(body), body };
  }

  async #response(context: Context, request: SheetRequest): Promise<WebResponse> {
    const { caller, scope } = context;
    const key = `${ownerKey(caller)} ${new URL(request.from).origin} ${request.url}`;
    if (!scope.permits(new URL(request.url)).read) throw refusal(request.url);
    const cached = this.#entries.get(key);
    if (cached && cached.until > scope.time) {
      if ("error" in cached) throw cached.error;
      const { url } = cached.response;
      if (url === request.url || request.mayRedirectTo(url)) return cached.response;
    }
    try {
      const response = await fetchSheet(context, request);
      this.#entries.set(key, { response, until: scope.time + lifetimeOf(response) });
      return response;
    } catch (error) {
      const isLasting =
        error instanceof CounterfoilError && error.code !== "destination_denied" && !scope.signal.aborted;
      if (isLasting) this.#entries.set(key, { error, until: scope.time + FAILURE_LIFETIME_MS });
      throw error;
    }
  }
}

function lifetimeOf({ status, headers }: WebResponse): number {
  const control = headers["cache-control"] ?? "";
  if (/no-store|no-cache/i.test(control)) return 0;
  // A refusal, or the login page in a sheet's place, may end with the next login.
  if (status === 401 || status === 403 || (status < 300 && /html/i.test(headers["content-type"] ?? ""))) return 0;
  if (status > 299) return FAILURE_LIFETIME_MS;
  const seconds = /(?:^|[\s,])max-age=(\d+)/i.exec(control)?.[1];
  return seconds === undefined ? DEFAULT_LIFETIME_MS : Number(seconds) * 1000;
}

const refusal = (url: string): CounterfoilError =>
  new CounterfoilError("destination_denied", `A style sheet may not be read from ${new URL(url).origin}.`);

async function fetchSheet(context: Context, sheet: SheetRequest): Promise<WebResponse> {
  const { url, from, waitMs } = sheet;
  const request = { method: "GET", url, from, headers: { ...sheet.headers, accept: "text/css,*/*;q=0.1" } };
  const ms = Math.min(waitMs, context.config.get("network.timeoutMs"));
  const watchdog = new Watchdog(context.scope.signal, ms, request);
  try {
    let step: HopRequest | WebResponse = { request };
    for (let redirects = 0; "request" in step; redirects++) {
      const next: string = step.request.url;
      if (redirects > MAX_REDIRECTS || (redirects > 0 && !sheet.mayRedirectTo(next))) throw refusal(next);
      step = await sendHop<HopRequest | WebResponse>(
        unasked(context, next, from),
        step,
        { watchdog },
        async (response) => response.next ?? readRedacted(response),
      );
    }
    return step;
  } finally {
    watchdog.stop();
  }
}

/** Credentials go only to the page's own origin, whose login the page itself has already put on record. */
function unasked(context: Context, address: string, from: string): HopContext {
  const { scope, jar, keyring } = context;
  const url = new URL(address);
  const isOwn = url.origin === new URL(from).origin;
  const hasOwnLogin = url.username !== "" || url.password !== "";
  if (hasOwnLogin || (!isOwn && Object.keys(keyring.headersFor(url.origin)).length > 0)) throw refusal(address);
  // These are all that a hop asks of a jar.
  const readOnly: Pick<CookieJar, "logins" | "cookiesFor" | "receive" | "markLogin"> = {
    logins: isOwn ? jar.logins : new BoundedMap(0),
    cookiesFor: async (request) => (isOwn ? jar.cookiesFor(request) : []),
    receive: async () => [],
    markLogin: async () => {},
  };
  return {
    ...context,
    scope: { ...scope, noteLogin: async () => {}, dispatch: () => Promise.reject(refusal(address)) },
    jar: readOnly as CookieJar,
  };
}
