import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer, get } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { type AddressInfo, connect, createServer, Server } from "node:net";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { WebSocketServer } from "ws";
import { openVault } from "../../../host-node/app/library/open-vault.ts";
import { createIdentity } from "../../../host-node/features/browser/proxy/certificate.ts";
import { startProxy } from "../../../host-node/features/browser/proxy/server.ts";
import { browserVault } from "../../support/browser-vault.ts";
import { tempDir } from "../../support/temp.ts";
import { testServer } from "../../support/test-server.ts";

async function portOf(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

it("lets nothing reach a server that is not allowed", async () => {
  let contacts = 0;
  const port = await portOf(createServer((socket) => socket.destroy()).on("connection", () => contacts++));
  const udp = createSocket("udp4").on("message", () => contacts++);
  await once(udp.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void udp.close());
  const to = `http://127.0.0.1:${port}`;
  const page = `<link rel=preconnect href=${to}><link rel=prefetch href=${to}/link><img src=${to}/img><iframe src=${to}/frame></iframe>
    <script type=speculationrules>{"prefetch": [{"urls": ["${to}/rules"]}]}</script>
    <button onclick="open('${to}/popup').close()">Popup</button>
    <script>
      navigator.sendBeacon("${to}/beacon", "x");
      const peer = new RTCPeerConnection({ iceServers: [
        { urls: "stun:127.0.0.1:${udp.address().port}" },
        { urls: "turn:127.0.0.1:${port}?transport=tcp", username: "a", credential: "b" },
      ] });
      peer.createDataChannel("d");
      const when = (target, event) => new Promise((done) => (target["on" + event] = done));
      Promise.allSettled([
        fetch("${to}/fetch"),
        fetch("https://127.0.0.1:${port}/tls"),
        when(new WebSocket("ws://127.0.0.1:${port}"), "close"),
        when(new Worker("/worker.js"), "message"),
        when(new SharedWorker("/worker.js").port, "message"),
        navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.ready),
        peer.setLocalDescription().then(() => Promise.race([when(peer, "icecandidate"), new Promise((done) => setTimeout(done, 1500))])),
      ]).then(() => document.body.append("All tried"));
    </script>`;
  const worker = `const tried = fetch("${to}/worker").catch(() => fetch("/tried")).then(() => self.postMessage?.(1));
    onconnect = ({ ports }) => tried.then(() => ports[0].postMessage(1));
    oninstall = (event) => event.waitUntil(tried);`;
  const site = await testServer(({ url }, response) =>
    url === "/worker.js"
      ? void response.setHeader("content-type", "text/javascript").end(worker)
      : url === "/"
        ? page
        : "",
  );
  const { vault, open, act, observe } = await browserVault();
  await vault.allow(site.origin, { submit: true });
  await open(site.origin);
  await vi.waitFor(async () => expect(await observe()).toContain("All tried"), 20_000);
  await act({ do: "click", name: "Popup" }).catch((error) => expect(error.code).toBe("destination_denied"));
  expect(site.requests.filter(({ url }) => url === "/tried")).toHaveLength(3);
  expect(contacts).toBe(0);
});

it("drops and counts changes to a third party", async () => {
  const page = `<button onclick="fetch('http://stats.example.org/hit', { method: 'POST', body: 'x' })">Go</button>`;
  const site = await testServer(() => page);
  const dial = vi.fn(() => expect.unreachable());
  const vault = await openVault({
    path: tempDir(),
    network: { resolve: async () => ["93.184.215.14"], dial: guarded(dial) },
  });
  onTestFinished(() => vault.close());
  await vault.run("config.set", { key: "web.browser", value: "auto" });
  await vault.allow(site.origin);
  await vault.run("web.open", { url: site.origin, engine: "browser" });
  const { result } = await vault.run<any>("web.act", { state: "latest", actions: [{ do: "click", name: "Go" }] });
  expect(result.text).toContain("1 request to a third party was not sent");
  expect(dial).not.toHaveBeenCalled();
});

/** Dials loopback, and hands any other address to `other`. */
const guarded = (other: () => never) => (addresses: string[], port: number) =>
  addresses[0] === "127.0.0.1" ? connect(port, "127.0.0.1") : other();

it("serves no client that lacks its credential", async () => {
  const request = vi.fn();
  const proxy = await startProxy(await createIdentity(), { request, upgrade: request });
  onTestFinished(proxy.close);
  expect((await once(get(proxy.origin), "response"))[0].statusCode).toBe(407);
  expect(request).not.toHaveBeenCalled();
});

it("refuses the proxy's own port, even when that is allowed", async () => {
  const site = await testServer(() => "Hello");
  const listen = vi.spyOn(Server.prototype, "listen");
  onTestFinished(() => listen.mockRestore());
  const { vault, open } = await browserVault();
  await vault.allow(site.origin);
  await open(site.origin);
  const proxy = `http://127.0.0.1:${((listen.mock.contexts[0] as Server).address() as AddressInfo).port}`;
  await vault.allow(proxy);
  for (const engine of ["static", "browser"])
    await expect(open(proxy, { engine })).rejects.toMatchObject({
      code: "destination_denied",
      data: { reason: "refused" },
    });
});

it("checks the real certificate, and gives the page a secure context", async () => {
  const folder = tempDir();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const flags = "req -x509 -newkey ed25519 -nodes -days 2 -subj /CN=test -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", [...flags.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const server = createHttpsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
    response
      .setHeader("content-type", "text/html")
      .end("<script>document.write(location.protocol + isSecureContext)</script>"),
  );
  const origin = `https://localhost:${await portOf(server)}`;
  const { vault, open } = await browserVault();
  await vault.allow(origin);
  await expect(open(origin)).rejects.toMatchObject({ code: "network_error", data: { problem: "certificate" } });
  await vault.run("config.set", { key: "network.ca", value: cert });
  expect(await open(origin)).toContain("https:true");
});

it("reads from a WebSocket, and sends on it only with a standing grant", async () => {
  const page = `<script>const socket = new WebSocket("ws://" + location.host); socket.onmessage = ({ data }) => document.body.append(data)</script>
    <button onclick="socket.send('x'.repeat(200))">Say</button>`;
  const server = createHttpServer((_, response) => response.setHeader("content-type", "text/html").end(page));
  const heard: string[] = [];
  new WebSocketServer({ server }).on("connection", (socket) => {
    socket.on("message", (data) => socket.send(`Heard ${heard.push(String(data))}`)).send("Welcome");
  });
  const origin = `http://127.0.0.1:${await portOf(server)}`;
  const { vault, open, act, observe } = await browserVault();
  await vault.allow(origin);
  await open(origin);
  expect(await act({ do: "expect", text: "Welcome" }, { do: "click", name: "Say" })).toContain("--submit");
  await vault.allow(origin, { submit: true });
  await act({ do: "click", name: "Say" });
  await vi.waitFor(async () => expect(await observe()).toContain("Heard 1"), 5000);
  expect(heard).toEqual(["x".repeat(200)]);
});
