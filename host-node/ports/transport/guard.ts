import { lookup } from "node:dns/promises";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import { fixedAddresses, hostOf, isPublic, isThisMachine, portOf } from "../../../host-shared/net/http/addresses.ts";
import type { TransportTarget } from "../../../host-shared/net/http/transport.ts";

/** Every address of a host name. */
export type Resolve = (host: string) => Promise<string[]>;

export const systemResolve: Resolve = async (host) => (await lookup(host, { all: true })).map(({ address }) => address);

/** @internal Decides which addresses a destination may be reached at. */
export class Guard {
  readonly #resolve: Resolve;
  readonly #refused: () => string[];

  constructor(resolve: Resolve, refused: () => string[]) {
    this.#resolve = resolve;
    this.#refused = refused;
  }

  /** A destination's addresses. One that is not allowed refuses them all, since any of them might be dialled. */
  async admit(destination: TransportTarget): Promise<string[]> {
    const addresses = await this.addressesOf(destination.url);
    for (const address of addresses) this.checkAddress(destination, address);
    return addresses;
  }

  async addressesOf(url: URL): Promise<string[]> {
    const unresolved = (error?: NodeJS.ErrnoException): never => {
      const retryable = error?.code === "EAI_AGAIN";
      throw failure("network_error", { origin: url.origin, problem: "dns", detail: error?.code, retryable });
    };
    const addresses = fixedAddresses(hostOf(url)) ?? (await this.#resolve(url.hostname).catch(unresolved));
    return addresses.length > 0 ? addresses : unresolved();
  }

  checkAddress({ url, named }: TransportTarget, address: string): void {
    const { origin } = url;
    const isAlias = (other: URL): boolean =>
      fixedAddresses(hostOf(other))?.some((own) => own === address || (isThisMachine(own) && isThisMachine(address))) ??
      false;
    if (this.#refusedAtPort(url).some(isAlias)) throw failure("destination_denied", { origin, reason: "refused" });
    if (!named && !isPublic(address)) throw failure("destination_denied", { origin, reason: "private", address });
  }

  /** For each request, since its connection may have been opened before an origin was refused. */
  async checkNotRefused(destination: TransportTarget): Promise<void> {
    const { url } = destination;
    const refused = this.#refusedAtPort(url);
    if (refused.some((other) => hostOf(other) === hostOf(url)))
      throw failure("destination_denied", { origin: url.origin, reason: "refused" });
    if (refused.some((other) => fixedAddresses(hostOf(other)))) await this.admit(destination);
  }

  #refusedAtPort(url: URL): URL[] {
    return this.#refused()
      .map((origin) => new URL(origin))
      .filter((other) => portOf(other) === portOf(url));
  }
}
