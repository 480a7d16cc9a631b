/// <reference path="./undici.d.ts" />

import Agent from "undici/lib/dispatcher/agent.js";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Config } from "../../../host-shared/net/config/config.ts";
import type {
  Transport,
  TransportRequest,
  TransportResponse,
  TransportTarget,
} from "../../../host-shared/net/http/transport.ts";
import { Connector, type Dial, type ProxySettings, systemDial } from "./connector.ts";
import { exchange, MAX_HEADER_BYTES } from "./exchange.ts";
import { Guard, systemResolve } from "./guard.ts";
import type { NetworkOptions } from "./options.ts";

/** Callers with a named allowance have connections of their own, so that nobody else inherits one to a private address. */
type Pools = { route: string; connector: Connector; named: Agent; unnamed: Agent };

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
    return exchange(this.#currentPools()[request.named ? "named" : "unnamed"], request);
  }

  async close(): Promise<void> {
    this.#pools?.connector.abandon();
    await Promise.all([this.#pools?.named.destroy(), this.#pools?.unnamed.destroy()]);
    this.#pools = undefined;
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
    void Promise.allSettled([this.#pools?.named.close(), this.#pools?.unnamed.close()]);
    const connector = new Connector(this.#guard, this.#dial, route);
    this.#pools = {
      route: JSON.stringify(route),
      connector,
      named: pool(connector, true),
      unnamed: pool(connector, false),
    };
    return this.#pools;
  }
}

/** undici parses the origin again, with Node's parser. It must reach the host that the policy judged. */
function checkHost({ url: { origin } }: TransportTarget): void {
  if (URL.parse(origin)?.origin !== origin)
    throw failure("unsupported", {
      feature: `The address ${origin}, which this version of Node reads otherwise,`,
      remedy: "Use a newer Node.",
    });
}

function pool(connector: Connector, named: boolean): Agent {
  return new Agent({
    maxHeaderSize: MAX_HEADER_BYTES,
    // The request's signal keeps the time.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect({ protocol, host }, done) {
      connector.open({ url: new URL(`${protocol}//${host}`), named }).then(
        (socket) => done(null, socket),
        (error) => done(error, null),
      );
    },
  });
}
