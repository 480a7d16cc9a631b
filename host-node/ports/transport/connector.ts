import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import type { SecureContext } from "node:tls";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import { hostOf, portOf } from "../../../host-shared/net/http/addresses.ts";
import type { TransportTarget } from "../../../host-shared/net/http/transport.ts";
import { basicCredentials } from "../../../host-shared/net/secrets/keyring.ts";
import { trustedAuthorities } from "./authorities.ts";
import { firstConnection } from "./first-connection.ts";
import type { Guard } from "./guard.ts";

/** Starts a connection to one of these IP addresses. It is never given a name, so nothing is resolved twice. */
export type Dial = (addresses: string[], port: number) => Socket;

export const systemDial: Dial = ([host], port) => connect({ host, port });

/** @internal */
export type ProxySettings = { proxy?: string; proxyBypass: string[]; ca?: string; timeoutMs: number };

/** @internal Opens connections to addresses that the guard admits, directly or through a proxy. */
export class Connector {
  readonly #guard: Guard;
  readonly #dial: Dial;
  readonly #route: ProxySettings;
  readonly #opening = new Set<Socket>();
  #trusted?: SecureContext;

  constructor(guard: Guard, dial: Dial, route: ProxySettings) {
    this.#guard = guard;
    this.#dial = dial;
    this.#route = route;
  }

  /** Where to connect. A proxy is given an address that was checked here, and a name only if the operator allowed it. */
  async admit(destination: TransportTarget): Promise<string[]> {
    const { url, named } = destination;
    if (!this.#proxyFor(url)) return this.#guard.admit(destination);
    if (named) return [hostOf(url)];
    return this.#guard.admit(destination).catch((error: CounterfoilError) => {
      const unresolved = error.code === "network_error";
      throw unresolved ? failure("destination_denied", { origin: url.origin, reason: "unchecked" }) : error;
    });
  }

  async open(destination: TransportTarget): Promise<Socket> {
    const { url } = destination;
    const proxy = this.#proxyFor(url);
    const addresses = await this.admit(destination);
    const socket = proxy
      ? await this.#tunnel(proxy, addresses, portOf(url)).catch(failed(url, "proxy"))
      : await this.#connect(destination, addresses).catch(failed(url, "connect"));
    return this.#secure(socket.setNoDelay(), url).catch(failed(url, "tls"));
  }

  /** The headers for a proxy that is to forward this request. Undefined unless it is plain HTTP and has a proxy. */
  forwardingHeaders(url: URL): Record<string, string> | undefined {
    const proxy = url.protocol === "http:" ? this.#proxyFor(url) : undefined;
    return proxy && loginHeader(proxy);
  }

  /** Opens a connection to the proxy itself, for requests that it forwards. */
  async openProxy({ url }: TransportTarget): Promise<Socket> {
    return (await this.#reachProxy(this.#proxyFor(url) as URL).catch(failed(url, "proxy"))).setNoDelay();
  }

  /** Gives up the connections that are not yet open. */
  abandon(): void {
    for (const socket of this.#opening) socket.destroy(timedOut());
  }

  async #connect(destination: TransportTarget, addresses: string[]): Promise<Socket> {
    const socket = await this.#reach(addresses, portOf(destination.url));
    return this.#during(socket, async () => {
      this.#guard.checkAddress(destination, socket.remoteAddress ?? "");
      return socket;
    });
  }

  #reach(addresses: string[], port: number): Promise<Socket> {
    return firstConnection(
      addresses,
      (address) => this.#dial([address], port),
      (socket) => this.#during(socket, () => once(socket, "connect")),
    );
  }

  async #reachProxy(proxy: URL): Promise<Socket> {
    return this.#secure(await this.#reach(await this.#guard.addressesOf(proxy), portOf(proxy)), proxy);
  }

  async #tunnel(proxy: URL, addresses: string[], port: number): Promise<Socket> {
    const { request } = await import("node:http");
    const socket = await this.#reachProxy(proxy);

    const host = addresses.find((address) => isIP(address) !== 6) ?? `[${addresses[0]}]`;
    const path = `${host}:${port}`;
    const headers = { host: path, ...loginHeader(proxy) };
    return this.#during(socket, async () => {
      const asking = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
      const [{ statusCode }] = await once(asking, "connect");
      if (statusCode !== 200) throw Object.assign(new Error("No tunnel"), { code: `status ${statusCode}` });
      return socket;
    });
  }

  async #secure(plain: Socket, url: URL): Promise<Socket> {
    if (url.protocol !== "https:") return plain;
    const host = hostOf(url);
    return this.#during(plain, async () => {
      const tls = await import("node:tls");
      const { ca } = this.#route;
      this.#trusted ??= tls.createSecureContext({ ca: ca && [...tls.rootCertificates, await trustedAuthorities(ca)] });
      const identity = { host, servername: isIP(host) ? undefined : host, secureContext: this.#trusted };
      const socket = tls.connect({ ...identity, socket: plain, ALPNProtocols: ["http/1.1"] });
      await this.#during(socket, () => once(socket, "secureConnect")).catch((error) => {
        if (!socket.authorizationError) throw error;
        throw networkError(url, error.code === "UNABLE_TO_VERIFY_LEAF_SIGNATURE" ? "chain" : "certificate", error);
      });
      return socket;
    });
  }

  /** One stage of opening a socket, which is destroyed if the stage fails or stalls. */
  async #during<Value>(socket: Socket, stage: () => Promise<Value>): Promise<Value> {
    const timer = setTimeout(() => socket.destroy(timedOut()), this.#route.timeoutMs);
    // An error between two stages must not go unhandled. The next stage finds the socket closed.
    this.#opening.add(socket.on("error", () => {}));
    try {
      return await stage();
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      clearTimeout(timer);
      this.#opening.delete(socket);
    }
  }

  #proxyFor({ hostname }: URL): URL | undefined {
    const { proxy, proxyBypass } = this.#route;
    const bypassed = proxyBypass.some((host) => hostname === host || hostname.endsWith(`.${host}`));
    return proxy === undefined || bypassed ? undefined : new URL(proxy);
  }
}

function loginHeader({ username, password }: URL): Record<string, string> {
  const login = decodeURIComponent(`${username}:${password}`);
  return login === ":" ? {} : { "proxy-authorization": `Basic ${basicCredentials(login)}` };
}

const timedOut = (): Error => Object.assign(new Error("Timed out"), { code: "ETIMEDOUT" });

export function networkError(url: URL, problem: string, cause: { code?: unknown }): CounterfoilError {
  const detail = typeof cause.code === "string" ? cause.code : undefined;
  const retryable = ["connect", "proxy", "closed"].includes(problem) && !detail?.startsWith("status 4");
  return Object.assign(failure("network_error", { origin: url.origin, problem, detail, retryable }), { cause });
}

const failed =
  (url: URL, problem: string) =>
  (error: NodeJS.ErrnoException): never => {
    throw error instanceof CounterfoilError ? error : networkError(url, problem, error);
  };
