// The proxy's listener. It opens no connection of its own: a tunnel ends here, and so does the TLS inside it.

import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { TLSSocket } from "node:tls";
import type { ProxyIdentity } from "./certificate.ts";

const TLS_HANDSHAKE = 0x16;
const CHALLENGE = 'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="counterfoil"\r\n';

export type ProxyHandlers = {
  request(url: URL, message: IncomingMessage, response: ServerResponse): void;
  upgrade(url: URL, message: IncomingMessage, socket: Socket): void;
};

export type ProxyServer = { origin: string; login: { username: string; password: string }; close(): void };

export async function startProxy(identity: ProxyIdentity, handlers: ProxyHandlers): Promise<ProxyServer> {
  const login = { username: "browser", password: randomBytes(24).toString("hex") };
  const expected = Buffer.from(`Basic ${btoa(`${login.username}:${login.password}`)}`);
  const sockets = new Set<Socket>();
  /** The origin that each tunnel was opened to. */
  const tunnels = new WeakMap<Socket, string>();
  // A request may be held for hours, and closing an idle connection could make the browser send one again.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: 256 << 10 });

  function admits({ headers, socket }: IncomingMessage): boolean {
    const given = Buffer.from(headers["proxy-authorization"] ?? "");
    if (given.length === expected.length && timingSafeEqual(given, expected)) return true;
    socket.end(`${CHALLENGE}Content-Length: 0\r\nConnection: close\r\n\r\n`);
    return false;
  }

  function withUrl(message: IncomingMessage, handle: (url: URL) => void): void {
    const tunnel = tunnels.get(message.socket);
    if (tunnel === undefined && !admits(message)) return;
    const url = URL.parse(`${tunnel ?? ""}${message.url}`);
    if (url) handle(url);
    else message.socket.destroy();
  }

  async function openTunnel(socket: Socket, host: string): Promise<void> {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    await once(socket, "readable");
    const first: Buffer = socket.read();
    const isSecure = first[0] === TLS_HANDSHAKE;
    socket.unshift(first);
    const secureContext = isSecure ? await identity.secureContext() : undefined;
    const inner = secureContext ? new TLSSocket(socket, { isServer: true, secureContext }) : socket;
    tunnels.set(inner, `${isSecure ? "https" : "http"}://${host}`);
    server.emit("connection", inner);
  }

  server.on("connection", (socket: Socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
  });
  server.on("request", (message, response) => withUrl(message, (url) => handlers.request(url, message, response)));
  server.on("upgrade", (message, socket) =>
    withUrl(message, (url) => handlers.upgrade(url, message, socket as Socket)),
  );
  server.on("connect", (message: IncomingMessage, socket: Socket) => {
    if (admits(message)) openTunnel(socket, message.url ?? "").catch(() => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    login,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
