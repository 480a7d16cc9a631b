// Hands one request of a page to the wire, within a step, and has it recorded.

import { BoundedMap } from "../../../../host-shared/base/bounded-map.ts";
import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import { failure } from "../../../../host-shared/base/errors/failure.ts";
import { withoutFragment } from "../../../../host-shared/base/web-url.ts";
import type { WebRequest } from "../../../../host-shared/net/http/http.ts";
import { type HopContext, type HopRequest, type HopResponse, sendHop } from "../../../../host-shared/net/wire/hop.ts";
import { questionFor, type WireRequest } from "../../../../host-shared/net/wire/record.ts";
import { Watchdog } from "../../../../host-shared/net/wire/watchdog.ts";
import type { Change, Dispatched } from "../../../../host-shared/runtime/pipeline/service.ts";
import { concealRequest, refuseStraySecrets } from "./conceal.ts";
import { Dropped, type Exchange, isApprovalRequired, Postponed } from "./exchange.ts";
import { isGraphqlQuery } from "./graphql.ts";
import type { PageRequest } from "./page-request.ts";
import type { RequestQueue } from "./queue.ts";
import type { Seal } from "./respond.ts";
import type { Step } from "./step.ts";

/** How long a step waits for the answer to a change that it did not cause, which may be a long poll. */
const UNPROMPTED_MS = 1000;

/** What the proxy needs of the browser context that it serves. */
export type ContextPorts = {
  /** Whether an address is on the site of an open page, or is what a page's top frame is loading. */
  isOwn(request: PageRequest): Promise<boolean>;
  isTopFrame(request: PageRequest): boolean;
  /** Has the frame that asked for a document ask for it again. */
  navigateAgain(url: string): Promise<unknown>;
  /** Called as each step begins and ends, and before each request. */
  beforeStep(wire: HopContext): Promise<void>;
  afterStep(): Promise<void>;
  beforeRequest(request: PageRequest): Promise<void>;
  /** Told of the cookies that a server has set. */
  onCookies(lines: string[]): void;
};

/** `address` is set if the caller wrote it. With `file`, an approval says where the answer goes. */
export type SendOptions = { address?: string; file?: string; upgrade?: true };

export class Sender {
  /** Whether the agent has typed into the page, so that any request of it may carry the agent's words. */
  hasTyped = false;
  readonly #queue: RequestQueue;
  readonly #ports: ContextPorts;
  readonly #closed: AbortSignal;
  /** The browser follows redirects itself. These tie its next request to the one before, by address. */
  readonly #redirects = new BoundedMap<HopRequest>(64);
  readonly #unanswered = new Set<WireRequest>();
  #answered: { asked: WireRequest; seal: Seal }[] = [];

  constructor(queue: RequestQueue, ports: ContextPorts, closed: AbortSignal) {
    this.#queue = queue;
    this.#ports = ports;
    this.#closed = closed;
  }

  /** Sends the request as part of `step`. `read` takes its answer, and may go on after the step has ended. */
  async send(
    exchange: Exchange,
    step: Step,
    options: SendOptions,
    read: (answer: HopResponse) => Promise<Seal>,
  ): Promise<void> {
    const { wire } = step;
    const hop = await this.#hopFor(exchange.request, wire, options);
    const asked = questionFor(hop.request);
    if (!step.admits(exchange)) throw new Postponed();

    let onAnswer = (): void => {};
    const answered = new Promise<void>((resolve) => (onAnswer = resolve));
    const dispatch = async (change: Change): Promise<Dispatched> => {
      const dispatched = await this.dispatch(exchange, step, change);
      if (!step.caused(exchange)) setTimeout(onAnswer, UNPROMPTED_MS).unref();
      step.waitFor(answered);
      return dispatched;
    };
    // A page that leaves must not cut off a change that it has begun.
    const signal = hop.request.method === "GET" ? exchange.gone.signal : this.#closed;
    const watchdog = new Watchdog(signal, wire.config.get("network.timeoutMs"), hop.request);
    const review = { changes: [], path: options.file, note: step.context.note() };
    this.#unanswered.add(asked);
    try {
      const context = { ...wire, scope: { ...wire.scope, dispatch } };
      const seal = await sendHop(context, hop, { watchdog, review }, (answer) => {
        watchdog.stop();
        onAnswer();
        if (step.isOpen && step.caused(exchange) && (answer.isChange || exchange.request.kind === "document"))
          step.context.onAnswer();
        this.#noteAnswer(answer);
        return read(answer);
      });
      this.#answered.push({ asked, seal });
    } catch (error) {
      const fault = error instanceof Dropped ? failure("cancelled", { progress: "not_started" }) : error;
      if (fault instanceof CounterfoilError && !isApprovalRequired(fault))
        this.#answered.push({ asked, seal: () => Promise.reject(fault) });
      throw error;
    } finally {
      this.#unanswered.delete(asked);
      watchdog.stop();
      // Only once the failure is reported may the step end.
      setImmediate(onAnswer);
    }
  }

  /** Writes a request ahead in its step, unless it is for a third party that the operator has not named. */
  async dispatch(exchange: Exchange, step: Step, change: Change): Promise<Dispatched> {
    const { request } = exchange;
    if (!step.wire.scope.permits(request.url).named && !(await this.#ports.isOwn(request))) throw new Dropped();
    // The same request again takes the place of one that is still held, or one approval could release both.
    this.#queue.giveUp((other) => other !== exchange && other.held?.digest === change.digest);
    const dispatched = await step.dispatch(exchange, change);
    if (step.first === exchange) {
      step.first = undefined;
      this.#queue.wake();
    }
    return dispatched;
  }

  /** Records in a step all that has been answered since the last, and what is still open. */
  record({ wire }: Step): void {
    for (const { asked, seal } of this.#answered) wire.record(asked, seal);
    for (const asked of this.#unanswered) wire.record(asked, async () => ({ isOpen: true }));
    this.#answered = [];
    this.#unanswered.clear();
  }

  async #hopFor(page: PageRequest, wire: HopContext, { address, upgrade }: SendOptions): Promise<HopRequest> {
    const { method, url, headers, body, cookies } = page;
    await refuseStraySecrets(page, wire);
    await this.#ports.beforeRequest(page);
    const { request: concealed, needles } = await concealRequest(page, wire);
    const before = this.#redirects.get(url.href);
    const request: WebRequest =
      address === undefined
        ? { ...concealed, redirectedBy: before?.request.redirectedBy }
        : { method, url: address, headers: {} };
    const mayBeQuery = method === "POST" && body !== undefined;
    const isQuery =
      mayBeQuery &&
      isGraphqlQuery(url, headers["content-type"] ?? "", Buffer.from(body).toString()) &&
      (wire.scope.permits(url).named || (await this.#ports.isOwn(page)));
    const actual = { url: address === undefined ? url.href : undefined, headers, body, cookies, needles, upgrade };
    const history = address === undefined ? before?.history : undefined;
    return { request, history, fromBrowser: { ...actual, isQuery, isComposed: this.hasTyped } };
  }

  #noteAnswer({ url, headers, next, setCookies }: HopResponse): void {
    this.#redirects.delete(url.href);
    const location = next && URL.parse(headers.location ?? "", url.href);
    if (next && location) this.#redirects.set(withoutFragment(location.href), next);
    this.#ports.onCookies(setCookies);
  }
}
