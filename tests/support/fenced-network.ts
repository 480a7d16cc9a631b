import { connect, Socket } from "node:net";
import type { NetworkOptions } from "../../host-node/ports/transport/options.ts";

/**
 * A resolver and a dialer under which no address can be reached, even if the destination guard fails. Every
 * connection goes to a port on loopback that the test has given to `serve`, and claims the address that was asked for.
 */
export function fencedNetwork() {
  const ports = new Set<number>();
  const fence = {
    /** A function answers each lookup afresh. */
    names: {} as Record<string, string[] | (() => string[])>,
    lookups: [] as string[],
    dialled: [] as string[],
    /** The address at which connections claim to have arrived, if it is not the one dialled. */
    arrivesAt: undefined as string | undefined,
    /** Takes one of the test's own servers, and returns its port. */
    serve({ origin }: { origin: string }) {
      const port = Number(new URL(origin).port);
      ports.add(port);
      return port;
    },
  };
  const options: NetworkOptions = {
    async resolve(host) {
      fence.lookups.push(host);
      const answer = fence.names[host];
      if (!answer) throw Object.assign(new Error("No such name"), { code: "ENOTFOUND" });
      return typeof answer === "function" ? answer() : answer;
    },
    dial([address], port) {
      fence.dialled.push(address!);
      if (!ports.has(port)) return new Socket().destroy(Object.assign(new Error("Fenced"), { code: "ECONNREFUSED" }));
      const socket = connect({ host: "127.0.0.1", port });
      return Object.defineProperty(socket, "remoteAddress", { value: fence.arrivesAt ?? address });
    },
  };
  return Object.assign(fence, { options });
}
