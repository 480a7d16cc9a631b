// One tab's traffic: the proxy's handlers on one side, and the tab's commands on the other.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { BoundedMap } from "../../../../host-shared/base/bounded-map.ts";
import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import { hasPlaceholder } from "../../../../host-shared/base/values/placeholder.ts";
import { withoutFragment } from "../../../../host-shared/base/web-url.ts";
import { needlesOfCookies } from "../../../../host-shared/net/cookies/needles.ts";
import type { CredentialKind } from "../../../../host-shared/net/secrets/classify.ts";
import type { Fill } from "../../../../host-shared/net/secrets/keyring.ts";
import { Redactor } from "../../../../host-shared/net/secrets/redactor.ts";
import { restore } from "../../../../host-shared/net/secrets/restore.ts";
import type { HopResponse } from "../../../../host-shared/net/wire/hop.ts";
import { type DownloadTarget, type LiveWire, ownerKey } from "../../../../host-shared/net/wire/network.ts";
import { limitedBody } from "../../../../host-shared/net/wire/read-response.ts";
import { requestDigest } from "../../../../host-shared/net/wire/record.ts";
import type { ApprovedRequest } from "../../../../host-shared/net/wire/wire.ts";
import { failure } from "../../../../host-shared/web/browser/errors.ts";
import type { ActContext, Command } from "../../../../host-shared/web/contract/engine.ts";
import { Dropped, type Exchange } from "./exchange.ts";
import { readPageRequest } from "./page-request.ts";
import { RequestQueue } from "./queue.ts";
import { isStream, refuse, relay, type Seal } from "./respond.ts";
import { type ContextPorts, Sender } from "./sender.ts";
import type { ProxyHandlers } from "./server.ts";
import { Step } from "./step.ts";
import type { Traffic, TrafficReport } from "./traffic.ts";
import { carryWebSocket } from "./websocket.ts";

const TYPING = ["fill", "fillSecret", "replace", "press", "upload", "dialog"];
/** Data that is still arriving after this long is a stream. */
const STREAM_MS = 1000;
const DELIVERY_MS = 25;
/** An `expect` that has waited this long did not find its text. */
const IN_VAIN_MS = 2000;

/** The kernel closes the approval, and names it in the error. */
const lapsed = (): CounterfoilError => failure("approval_stale", {});

export class TabTraffic implements Traffic, ProxyHandlers {
  readonly #ports: ContextPorts;
  readonly #queue = new RequestQueue();
  readonly #closing = new AbortController();
  readonly #sender: Sender;
  /** What became of the latest documents, by address. */
  readonly #documents = new BoundedMap<number | CounterfoilError>(64);
  /** Takes the request by which a frame comes back for a document that was held. */
  #awaited?: { url: string; take(response: ServerResponse): void };

  constructor(ports: ContextPorts) {
    this.#ports = ports;
    this.#sender = new Sender(this.#queue, ports, this.#closing.signal);
  }

  get inFlight(): number {
    return this.#queue.inFlight;
  }

  get awaitsApproval(): boolean {
    return this.#queue.held.some(({ held }) => held?.digest);
  }

  get report(): TrafficReport {
    return this.#queue.step ?? { dropped: 0, remarks: [] };
  }

  onChange(listener: () => void): () => void {
    return this.#queue.onChange(listener);
  }

  statusOf(url: string): number | undefined {
    const outcome = this.#documents.get(withoutFragment(url));
    return typeof outcome === "number" ? outcome : undefined;
  }

  failureOf(url: string): CounterfoilError | undefined {
    const outcome = this.#documents.get(withoutFragment(url));
    return typeof outcome === "number" ? undefined : outcome;
  }

  async secret(name: string, origin: string, field: string, kind?: CredentialKind): Promise<string> {
    const { context, wire } = this.#step;
    return wire.keyring.textOf(wire.keyring.meaningOf(await context.wire.secret(name, origin, field, kind)) as Fill);
  }

  async redactor(origin: string): Promise<Redactor> {
    const { keyring, jar, caller } = this.#step.wire;
    const cookies = needlesOfCookies((await jar.all()).filter(({ domain }) => origin.includes(domain)));
    return new Redactor(keyring, origin, [...keyring.needlesFor(origin, ownerKey(caller)), ...cookies]);
  }

  async during<Value>(context: ActContext, task: () => Promise<Value>, command?: Command): Promise<Value> {
    const step = new Step(context, await (context.wire as LiveWire).forPage(), command);
    if (this.#closing.signal.aborted) throw this.#closing.signal.reason;
    if (command?.do === "resume") step.first = this.#heldFor(command.approved, step);
    if (TYPING.includes(command?.do ?? "")) this.#sender.hasTyped = true;
    await this.#ports.beforeStep(step.wire);
    this.#queue.step = step;
    this.#queue.wake();

    const started = performance.now();
    const [ending] = await Promise.allSettled([(async () => task())()]);
    if (command?.do === "wait" && command.text && performance.now() - started > IN_VAIN_MS)
      await this.#askForHeld(step);
    await step.close();
    this.#queue.markLasting();
    this.#tellOfHeld(step);
    this.#sender.record(step);
    await this.#ports.afterStep();
    if (step.held) throw step.held;
    if (ending.status === "rejected") throw ending.reason;
    return ending.value;
  }

  close(problem: string): void {
    this.#closing.abort(failure("browser_failed", { problem }));
    this.#queue.step = undefined;
    this.#queue.giveUp(() => true);
  }

  request(url: URL, message: IncomingMessage, response: ServerResponse): void {
    const awaited = this.#awaited;
    if (awaited?.url === url.href) awaited.take(response);
    else this.#serve(url, message, response).catch(() => refuse("data", response));
  }

  upgrade(url: URL, message: IncomingMessage, socket: Socket): void {
    void readPageRequest(url, message)
      .then((request) => carryWebSocket(request, socket, this.#queue, this.#sender))
      .catch(() => {})
      .finally(() => socket.destroy());
  }

  get #step(): Step {
    if (!this.#queue.step) throw failure("no_page");
    return this.#queue.step;
  }

  async #serve(url: URL, message: IncomingMessage, first: ServerResponse): Promise<void> {
    const exchange = this.#queue.add(await readPageRequest(url, message));
    const { request, gone } = exchange;
    const isDocument = request.kind === "document";
    const leave = (): void => gone.abort();
    let response: ServerResponse | undefined = first.once("close", leave);
    if (first.closed) leave();
    let address: string | undefined;
    try {
      await this.#queue.inStep(exchange, async (step) => {
        if (isDocument && step.caused(exchange)) [address, step.address] = [address ?? step.address, undefined];
        response ??= (await this.#comeBackFor(exchange)).once("close", leave);
        if (address && (await this.#redirectToRestored(address, step, response))) return;
        try {
          await this.#answer(exchange, step, response, address);
        } finally {
          // A browser lets nobody read a frame that is navigating, so the frame stays, and comes back once approved.
          if (isDocument && exchange.held) {
            refuse("document", response.off("close", leave));
            response = undefined;
          }
        }
      });
    } catch (error) {
      this.#noteFailure(exchange, error);
      if (response) refuse(request.kind, response);
    } finally {
      // The answer has left the proxy, but the page's script has yet to hear of it.
      if (request.kind === "data") await sleep(DELIVERY_MS);
      this.#queue.remove(exchange);
    }
  }

  async #answer(exchange: Exchange, step: Step, response: ServerResponse, address?: string): Promise<void> {
    const { request } = exchange;
    const file = request.kind === "document" && step.caused(exchange) ? step.file : undefined;
    const target = file === undefined ? undefined : await step.wire.prepareDownload(file);
    await this.#sender.send(exchange, step, { address, file }, async (answer): Promise<Seal> => {
      if (target && !answer.next) {
        const saving = this.#save(answer, step, target);
        step.waitFor(saving);
        return saving.finally(() => refuse("document", response));
      }
      if (request.kind === "document") this.#noteDocument(exchange, step, answer);
      const markStream = (): void => {
        exchange.isLasting = true;
        this.#queue.changed();
      };
      if (isStream(answer)) markStream();
      const timer = request.kind === "data" ? setTimeout(markStream, STREAM_MS) : undefined;
      return relay(request, answer, response).finally(() => clearTimeout(timer));
    });
  }

  async #save(answer: HopResponse, step: Step, { path, write }: DownloadTarget): Promise<Seal> {
    const { status, redactor, url } = answer;
    if (status < 200 || status > 299) throw failure("download_failed", { url: await redactor.url(url), status });
    const limit = step.wire.config.get("files.maxDownloadBytes");
    const download = { path, status, bytes: await write(limitedBody(answer, "The download", limit)) };
    step.download = download;
    return async () => download;
  }

  /** An address that the caller wrote has placeholders for its tokens, and the page's scripts need the real ones. */
  async #redirectToRestored(address: string, step: Step, response: ServerResponse): Promise<boolean> {
    const { username, password } = new URL(address);
    if (username || password || !hasPlaceholder(address) || step.restored) return false;
    const { keyring, caller } = step.wire;
    const { url } = await restore({ method: "GET", url: address, headers: {} }, keyring, ownerKey(caller));
    [step.address, step.restored] = [address, true];
    response.writeHead(307, { location: url.href, "cache-control": "no-store" }).end();
    return true;
  }

  #noteDocument(exchange: Exchange, step: Step, { status, next, headers }: HopResponse): void {
    const { request } = exchange;
    this.#documents.set(request.url.href, status);
    if (next || status === 204 || !this.#ports.isTopFrame(request)) return;
    if (/^attachment/i.test(headers["content-disposition"] ?? "")) {
      step.note('that is a file. To save it, send {"do": "download"} with a "file"');
      return;
    }
    step.isActing = false;
    this.#sender.hasTyped = false;
    this.#queue.giveUp((other) => other !== exchange && other.held !== undefined);
  }

  #noteFailure(exchange: Exchange, error: unknown): void {
    const { request } = exchange;
    const { step } = this.#queue;
    if (step?.first === exchange) step.first = undefined;
    if (error instanceof Dropped && step?.caused(exchange)) step.dropped++;
    if (!(error instanceof CounterfoilError) || !step) return;
    if (request.kind === "document") this.#documents.set(request.url.href, error);
    const isTop = request.kind === "document" && this.#ports.isTopFrame(request);
    const isLostChange = request.kind === "data" && request.method !== "GET" && error.data.progress === "sent";
    if (step.caused(exchange) && (isTop || isLostChange || error.code.startsWith("approval_"))) step.failure ??= error;
    else if (error.code === "secret_denied" || error.code === "destination_denied")
      step.note(`a request of the page was refused: ${error.message}`);
  }

  #heldFor({ request, path }: ApprovedRequest, step: Step): Exchange {
    const exchange = this.#queue.heldAs(requestDigest(request, path));
    if (!exchange) throw lapsed();
    exchange.cause = step;
    return exchange;
  }

  #comeBackFor({ request: { url }, gone }: Exchange): Promise<ServerResponse> {
    return new Promise<ServerResponse>((take, reject) => {
      const lapse = (): void => reject(lapsed());
      this.#awaited = { url: url.href, take };
      gone.signal.addEventListener("abort", lapse);
      this.#ports.navigateAgain(url.href).then(lapse, lapse);
    }).finally(() => (this.#awaited = undefined));
  }

  /** The agent has waited for something that did not come, which may hang on what the page is waiting to send. */
  async #askForHeld(step: Step): Promise<void> {
    const unasked = this.#queue.held.filter(({ held }) => !held?.digest);
    const [exchange] = unasked;
    if (!exchange) return;
    exchange.cause = step;
    await new Promise<void>((resolve) => {
      const stop = this.#queue.onChange(() => {
        if (!step.held && this.#queue.held.includes(exchange) && !step.wire.scope.signal.aborted) return;
        stop();
        resolve();
      });
      this.#queue.wake();
    });
  }

  #tellOfHeld(step: Step): void {
    for (const { held } of this.#queue.held) {
      const remedy = held?.digest ? "" : '. If your work needs it, "expect" its result, which asks the operator';
      step.note(`the page's ${held?.summary} is not sent without approval${remedy}`);
    }
  }
}
