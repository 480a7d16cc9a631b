import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** What becomes of a commit: its connection is cut before the server has it, or after, or it is never answered. */
export type Fault = "request lost" | "answer lost" | "silence";

/** The last message of a statement. */
const SYNC_BYTES = 5;

/** A loopback proxy to the test's own PostgreSQL, which spoils the commits that `faults` lists, one each. */
export async function faultyProxy(serverPort: number) {
  const sockets = new Set<Socket>();
  const lost: (() => Promise<unknown>)[] = [];
  const proxy = {
    port: 0,
    faults: [] as Fault[],
    commits: 0,
    /** While this is set, no connection gets through. */
    isDown: false,
    /** Called as a fault strikes. */
    onFault() {},
    /** Gives the server the requests that were lost, as a slow network might. */
    deliverLate: () => Promise.all(lost.splice(0).map((deliver) => deliver())),
  };

  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ port: serverPort, host: "127.0.0.1", noDelay: true });
    let fault: Fault | undefined;
    for (const socket of [client, server]) sockets.add(socket.on("error", () => {}));
    client.on("close", () => fault === "request lost" || server.destroy());
    server.on("close", () => client.destroy());

    client.on("data", (request: Buffer) => {
      if (proxy.isDown) return void client.destroy();
      if (fault) return;
      if (request.includes("counterfoil.write($1")) {
        proxy.commits++;
        fault = proxy.faults.shift();
      }
      // Silence strikes at the worst moment: the server has run the statement, and waits to hear that it is whole.
      if (fault !== "request lost")
        return void server.write(fault === "silence" ? request.subarray(0, -SYNC_BYTES) : request);
      lost.push(() => once(server.end(request), "close"));
      proxy.onFault();
      client.destroy();
    });
    server.on("data", (answer) => {
      if (!fault) return void client.write(answer);
      if (fault !== "answer lost") return;
      proxy.onFault();
      client.destroy();
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    listener.close();
    for (const socket of sockets) socket.destroy();
  });
  proxy.port = (listener.address() as AddressInfo).port;
  return proxy;
}
