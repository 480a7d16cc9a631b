import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Widget } from "../../../host-shared/base/values/widgets.ts";
import { failed, type Reply } from "../../../host-shared/catalog/envelope.ts";
import { Kernel } from "../../../host-shared/runtime/kernel/kernel.ts";
import { installedFile } from "../../ports/system/installation.ts";
import { nodePlatform } from "../../ports/system/platform.ts";
import { Gate, refusal } from "./gate.ts";
import { announceConsole, originAt } from "./origins.ts";
import { type Relay, relayFor } from "./relay.ts";

const MAX_BODY = 1 << 20;
const MAX_TOKEN_BODY = 256;
const FILES = [
  { path: "/", name: "index.html", type: "text/html" },
  { path: "/main.js", name: "main.js", type: "text/javascript" },
  { path: "/main.css", name: "main.css", type: "text/css" },
];
const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
  "cache-control": "no-store",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

export type RunningConsole = {
  origin: string;
  /** With the token in its fragment, which a browser sends nowhere. */
  url: string;
  close(): void;
};

/** Serves the operator's page on a free port of loopback. */
export async function startConsole(options: Relay): Promise<RunningConsole> {
  await options.client.connect();
  const kernel = await Kernel.create(nodePlatform);
  const files = FILES.map((file) => ({ ...file, bytes: readFileSync(installedFile(`console/${file.name}`)) }));
  const server = createServer({ requestTimeout: 30_000, headersTimeout: 10_000 });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const origin = originAt(port);
  const gate = new Gate(origin);
  const withdraw = announceConsole(options.vault, port);

  const relay = relayFor(options);
  const mark = randomUUID();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<Reply> {
    const route = `${request.method} ${request.url}`;
    if (route === "POST /session") {
      const credential = gate.exchange(Object(await readJson(request, MAX_TOKEN_BODY)).token);
      return { ok: true, data: { credential, mark, mayDecide: options.decider !== undefined } };
    }
    if (route !== "POST /call" && route !== "POST /layout") throw refusal(404, "not_found", "There is no such page.");
    gate.checkSession(request.headers);
    response.setHeader("console-mark", mark);
    const body = await readJson(request, MAX_BODY);
    return route === "POST /call" ? relay(body) : { ok: true, data: kernel.layout(body as Widget[]) };
  }

  server.on("request", async (request, response) => {
    try {
      gate.checkSource(request.method, request.headers);
      const file = request.method === "GET" && files.find(({ path }) => path === request.url);
      if (file) send(response, 200, file.type, file.bytes);
      else send(response, 200, "application/json", JSON.stringify(await answer(request, response)));
    } catch (error) {
      const reply = failed(error);
      // What is left of its body is never read.
      response.setHeader("connection", "close");
      send(response, Number(reply.error.data?.status ?? 400), "application/json", JSON.stringify(reply));
    }
  });

  const close = (): void => {
    server.close().closeAllConnections();
    withdraw();
  };
  return { origin, url: `${origin}/#${gate.token}`, close };
}

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
}

/** A body must state its length, which Node then holds it to. */
async function readJson(request: IncomingMessage, limit: number): Promise<unknown> {
  if (!(Number(request.headers["content-length"]) <= limit)) {
    throw refusal(413, "invalid_input", `A request must state its length, which is at most ${limit} bytes.`);
  }
  const text = Buffer.concat(await request.toArray()).toString();
  try {
    return JSON.parse(text);
  } catch {
    throw refusal(400, "invalid_json", "The request is not JSON.");
  }
}
