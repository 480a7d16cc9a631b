import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import { fromUtf8 } from "../../base/values/json.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { maskPlaceholders } from "../../base/values/placeholder.ts";
import { printable } from "../../base/values/printable.ts";
import type { RequestDetail } from "../../base/values/sealed-request.ts";
import { withoutFragment } from "../../base/web-url.ts";
import type { Dispatched } from "../../runtime/pipeline/service.ts";
import { fixedAddresses, hostOf, isPublic } from "../http/addresses.ts";
import type { WebRequest } from "../http/http.ts";
import { verbOf } from "../policy/acting-url.ts";
import { antiForgeryTokens, hasUnsafeMethod } from "../policy/changes.ts";
import type { Restored } from "../secrets/restore.ts";
import { requestDigest, sealRequest } from "./record.ts";
import type { WireContext } from "./redirect-chain.ts";
import type { Watchdog } from "./watchdog.ts";

/** What the engine tells of a request, for whoever reviews it. */
export type ReviewContext = Pick<RequestDetail, "changes" | "path" | "note">;

/** Why a request that looks like a plain read is written ahead. */
type Why = RequestDetail["why"];

const MAX_SUMMARY = 300;
const MAX_REVIEWED_BYTES = 100_000;

/** Applies the origin policy to each hop of one request, and writes ahead those that need it. */
export class RequestPolicy {
  /** Whether any hop so far changes the world. */
  hasChanged = false;
  /** Whether the latest hop does. */
  isChange = false;
  /** Whether the latest hop may be sent only once. */
  wasWrittenAhead = false;
  /** The latest hop's write-ahead, until a byte of it leaves. */
  unsent?: Dispatched;
  readonly #line: WireContext;
  readonly #first: WebRequest;
  readonly #purpose: ReviewContext;
  readonly #watchdog: Watchdog;
  /** The origins to which a hop was written ahead. */
  readonly #entrusted = new Set<string>();
  /** The verb in the address of the latest hop, if that hop was a change. */
  #verb?: string;
  /** The first hop's address, with the tokens that its placeholders stand for. */
  #firstUrl?: string;

  constructor(line: WireContext, first: WebRequest, purpose: ReviewContext, watchdog: Watchdog) {
    this.#line = line;
    this.#first = first;
    this.#purpose = purpose;
    this.#watchdog = watchdog;
  }

  /** Resolves once the hop may leave, to whether its origin is allowed by name. */
  async clear(request: WebRequest, { url, used }: Restored, isLoggedIn: boolean): Promise<boolean> {
    const { scope, transport, keyring, links } = this.#line;
    this.#firstUrl ??= url.href;
    const { named, submit, compose, read: mayFollow } = this.#permits(url);
    // A redirect can pass on what the caller wrote, so every hop is as composed as the first.
    const read = mayFollow && (compose || !links.isComposed(this.#first));
    const isPlainChange =
      hasUnsafeMethod(request) || antiForgeryTokens(url).some((token) => this.#counts(token, request, url));
    const isAnswer = request.redirectedBy === url.origin && this.#entrusted.has(url.origin);
    const verb = isLoggedIn ? verbOf(url) : undefined;
    // A site may take one act through several addresses, as from /logout to /logout/.
    const acts = verb !== undefined && !(isAnswer && verb === this.#verb);
    const isChange = isPlainChange || acts;
    this.#verb = verb;
    this.isChange = isChange || verb !== undefined;
    this.wasWrittenAhead = isChange || !(read || isAnswer);
    if (!this.wasWrittenAhead) return named;

    // Nobody is asked about what would be refused. But a lookup can carry data out too, so it waits for a read's approval.
    if (read) await this.#watchdog.race(transport.check({ url, named }));
    if (!submit) await keyring.remember(used);
    const why = isPlainChange ? undefined : acts ? "acts" : mayFollow && !compose ? "composed" : undefined;
    await this.#writeAhead(request, url, isChange, why).catch((error) => this.#explain(error, why));
    this.#watchdog.extend();
    this.#entrusted.add(url.origin);
    this.hasChanged ||= isChange;
    scope.signal.throwIfAborted();
    return named;
  }

  #permits(url: URL): ReturnType<WireContext["scope"]["permits"]> {
    const { scope, transport, caller } = this.#line;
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
  #counts(token: string, request: WebRequest, { origin }: URL): boolean {
    if (request === this.#first || request.redirectedBy !== origin) return true;
    if (this.#entrusted.has(origin)) return false;
    const written = percentDecoded(percentDecoded(`${this.#first.url} ${this.#firstUrl}`));
    return written.includes(token) || antiForgeryTokens(new URL(request.url)).some((shown) => written.includes(shown));
  }

  #explain(error: unknown, why: Why): never {
    if (!why || !(error instanceof CounterfoilError) || error.code !== "approval_required") throw error;
    throw errorOf({ code: error.code, data: { ...error.data, why, agent: this.#line.caller.actor.name } });
  }

  async #writeAhead(request: WebRequest, url: URL, isChange: boolean, why: Why): Promise<void> {
    const { scope } = this.#line;
    const { method, form, body } = request;
    const text = !form && body && body.length <= MAX_REVIEWED_BYTES ? fromUtf8(body) : undefined;
    const detail: RequestDetail = {
      ...this.#purpose,
      kind: "http",
      reason: isChange ? "change" : "read",
      why,
      request: await sealRequest(request, (bytes) => scope.keep(bytes)),
      changes: form ? this.#purpose.changes : [],
      text: text?.includes("\ufffd") ? undefined : text,
    };
    const line = printable(`${method} ${maskPlaceholders(withoutFragment(request.url))}`);
    const summary = line.length > MAX_SUMMARY ? `${line.slice(0, MAX_SUMMARY)}…` : line;
    // The path is recorded, so it is the one with placeholders.
    const place = Object.assign(new URL(url.origin), { pathname: new URL(request.url).pathname });
    this.unsent = await scope.dispatch({
      digest: requestDigest(request, this.#purpose.path),
      url: place,
      summary,
      detail,
    });
  }
}
