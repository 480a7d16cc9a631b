/// <reference path="./undici.d.ts" />

import type { Socket } from "node:net";
import Agent from "undici/lib/dispatcher/agent.js";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Config } from "../../../host-shared/net/config/config.ts";
import type {
  Transport,
  TransportRequest,
  TransportResponse,
  TransportTarget,
} from "../../../host-shared/net/http/transport.ts";
import { Connector, type Dial, networkError, type ProxySettings, systemDial } from "./connector.ts";
import { exchange, MAX_HEADER_BYTES } from "./exchange.ts";
import { Guard, systemResolve } from "./guard.ts";
import type { NetworkOptions } from "./options.ts";
import { tolerant } from "./tolerant-responses.ts";

/** Callers with a named allowance have connections of their own, so that nobody else inherits one to a private address. */
type Pools = { route: string; connector: Connector; named: Agent; unnamed: Agent; forwarded: Agent };

export class NodeTransport implements Transport {
  readonly features = ["addresses", "cookies", "redirects"] as const;
  readonly #config: Config;
  readonly #guard: Guard;
  readonly #dial: Dial;
  #pools?: Pools;

  constructor(config: Config, { resolve = systemResolve, dial = systemDial, refused }: NetworkOptions = {}) {
    this.#config = config;
    this.#guard = new Guard(resolve, () => [...config.get("network.refused"), ...(refused?.() ?? [])]);
    this.#dial = dial;
  }

  async check(destination: TransportTarget): Promise<void> {
    checkHost(destination);
    await this.#guard.checkNotRefused(destination);
    await this.#currentPools().connector.admit(destination);
  }

  async send(request: TransportRequest): Promise<TransportResponse> {
    checkHost(request);
    await this.#guard.checkNotRefused(request);
    const { connector, named, unnamed, forwarded } = this.#currentPools();
    const proxyHeaders = connector.forwardingHeaders(request.url);
    if (!proxyHeaders) return exchange(request.named ? named : unnamed, request);
    if (request.named) return forward(forwarded, request, proxyHeaders);
    // A tunnel holds the proxy to the address that was checked, so it is tried first. Most proxies refuse one to port 80.
    return exchange(unnamed, request).catch((error) => {
      if (error.data?.problem !== "proxy" || !/^status (?:40[035]|501)$/.test(error.data.detail)) throw error;
      return forward(forwarded, request, proxyHeaders);
    });
  }

  async close(): Promise<void> {
    this.#pools?.connector.abandon();
    await Promise.all(this.#agents().map((agent) => agent.destroy()));
    this.#pools = undefined;
  }

  #agents(): Agent[] {
    return this.#pools ? [this.#pools.named, this.#pools.unnamed, this.#pools.forwarded] : [];
  }

  /** A change of settings starts new pools. The old ones finish what they are sending. */
  #currentPools(): Pools {
    const route: ProxySettings = {
      proxy: this.#config.get("network.proxy"),
      proxyBypass: this.#config.get("network.proxyBypass"),
      ca: this.#config.get("network.ca"),
      timeoutMs: this.#config.get("network.timeoutMs"),
    };
    if (this.#pools?.route === JSON.stringify(route)) return this.#pools;
    void Promise.allSettled(this.#agents().map((agent) => agent.close()));
    const connector = new Connector(this.#guard, this.#dial, route);
    this.#pools = {
      route: JSON.stringify(route),
      connector,
      named: pool((url) => connector.open({ url, named: true })),
      unnamed: pool((url) => connector.open({ url, named: false })),
      forwarded: pool((url) => connector.openProxy({ url, named: false })),
    };
    return this.#pools;
  }
}

/** Asks a proxy for a whole URL. */
async function forward(
  proxy: Agent,
  request: TransportRequest,
  login: Record<string, string>,
): Promise<TransportResponse> {
  const { url, path = url.pathname, headers } = request;
  const response = await exchange(proxy, { ...request, path: url.origin + path, headers: { ...headers, ...login } });
  if (response.status !== 407) return response;
  response.discard();
  throw networkError(url, "proxy", { code: "status 407" });
}

/** undici parses the origin again, with Node's parser. It must reach the host that the policy judged. */
function checkHost({ url: { origin } }: TransportTarget): void {
  if (URL.parse(origin)?.origin !== origin)
    throw failure("unsupported", {
      feature: `The address ${origin}, which this version of Node reads otherwise,`,
      remedy: "Use a newer Node.",
    });
}

function pool(open: (url: URL) => Promise<Socket>): Agent {
  return new Agent({
    maxHeaderSize: MAX_HEADER_BYTES,
    // The request's signal keeps the time.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect({ protocol, host }, done) {
      open(new URL(`${protocol}//${host}`)).then(
        (socket) => done(null, tolerant(socket)),
        (error) => done(error, null),
      );
    },
  });
}
