import { createHash } from "node:crypto";
import { expect, it, onTestFinished } from "vitest";
import { NodeTransport } from "../../host-node/ports/transport/node-transport.ts";
import { fromUtf8, utf8 } from "../../host-shared/base/values/json.ts";
import { maskPlaceholders } from "../../host-shared/base/values/placeholder.ts";
import { Config } from "../../host-shared/net/config/config.ts";
import { CookieJar } from "../../host-shared/net/cookies/jar.ts";
import { ShownLinks } from "../../host-shared/net/policy/shown-links.ts";
import { Keyring } from "../../host-shared/net/secrets/keyring.ts";
import { type HopContext, type HopRequest, type HopResponse, sendHop } from "../../host-shared/net/wire/hop.ts";
import { readRedacted } from "../../host-shared/net/wire/read-response.ts";
import { Watchdog } from "../../host-shared/net/wire/watchdog.ts";
import { testServer } from "../support/test-server.ts";

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** Hops to one server, with no vault around them. A change is held until `approve` resolves. */
async function hopsTo(handle: Parameters<typeof testServer>[0], approve = async () => {}) {
  const server = await testServer(handle);
  const store = { get: async () => undefined, set: async () => {} };
  const config = await Config.open(store);
  const writtenAhead: string[] = [];
  const context: HopContext = {
    caller: { actor: { role: "operator" }, session: "default" },
    config,
    keyring: await Keyring.open(store),
    jar: await CookieJar.open(store, "owner"),
    links: new ShownLinks(),
    transport: new NodeTransport(config),
    scope: {
      signal: new AbortController().signal,
      keep: () => "hash",
      noteLogin: async () => {},
      permits: ({ origin }) => ({
        named: origin === server.origin,
        read: true,
        compose: true,
        submit: true,
        confined: false,
      }),
      async dispatch({ summary }) {
        await approve();
        writtenAhead.push(summary.replace(server.origin, ""));
        return { neverLeft() {} };
      },
    },
  };
  onTestFinished(() => context.transport.close());
  function send<Value>(hop: HopRequest, read: (response: HopResponse) => Promise<Value>) {
    const watchdog = new Watchdog(context.scope.signal, 20_000, hop.request);
    return sendHop(context, hop, { watchdog }, read).finally(() => watchdog.stop());
  }
  const to = (path: string, method = "GET") => ({
    request: { method, url: server.origin + path, headers: {}, body: method === "POST" ? utf8("a=1") : undefined },
  });
  return { ...server, context, writtenAhead, send, to };
}

it("leaves a redirect to its caller, and carries cookies and secrets over to the hop that follows", async () => {
  const { origin, requests, context, writtenAhead, send, to } = await hopsTo(({ url, headers }, response) =>
    url === "/save"
      ? void response
          .writeHead(303, { location: "/done?api_key=k3y-0f-the-site", "set-cookie": "sid=a1b2c3d4e5f6" })
          .end()
      : `${headers.cookie} ${headers.authorization}`,
  );
  await context.keyring.set("api", { origin, kind: "bearer", value: "Plum-Harbour-71" });
  const { status, next } = await send(to("/save", "POST"), async (response) => response);
  expect([status, requests.length, writtenAhead]).toEqual([303, 1, ["POST /save"]]);
  expect(maskPlaceholders(next!.request.url)).toBe(`${origin}/done?api_key=[secret token]`);

  const page = await send(next!, readRedacted);
  expect(requests[1]).toMatchObject({ method: "GET", url: "/done?api_key=k3y-0f-the-site" });
  expect(maskPlaceholders(fromUtf8(page.body))).toBe("sid=[secret cookie] Bearer [secret api]");
  expect(writtenAhead).toEqual(["POST /save"]);
});

it("holds a change until it is written ahead, while other hops go on", async () => {
  const approval = gate();
  const { requests, send, to } = await hopsTo(
    ({ url }) => url,
    () => approval.opened,
  );
  const held = send(to("/save", "POST"), readRedacted);
  const paths = ["/a", "/b", "/c"];
  const pages = await Promise.all(paths.map((path) => send(to(path), readRedacted)));
  expect(pages.map(({ body }) => fromUtf8(body))).toEqual(paths);
  expect(requests.map(({ url }) => url).sort()).toEqual(paths);
  approval.open();
  expect(fromUtf8((await held).body)).toBe("/save");
});

it("streams a body, so that a reader can keep only its hash", async () => {
  const firstChunk = gate();
  const { send, to } = await hopsTo(async (_, response) => {
    response.write("first ");
    await firstChunk.opened;
    response.end("second");
  });
  const digest = await send(to("/"), async ({ body }) => {
    const hash = createHash("sha256");
    for await (const chunk of body) {
      hash.update(chunk);
      firstChunk.open();
    }
    return hash.digest("hex");
  });
  expect(digest).toBe(createHash("sha256").update("first second").digest("hex"));
});

it("refuses a redirect's destination, and says whether a change came before it", async () => {
  const other = await testServer(() => "private");
  const { send, to } = await hopsTo((_, response) => void response.writeHead(303, { location: other.origin }).end());
  for (const [method, progress] of [
    ["GET", "not_started"],
    ["POST", "completed"],
  ]) {
    const next = await send(to("/", method), async ({ next }) => next!);
    await expect(send(next, readRedacted)).rejects.toMatchObject({ code: "destination_denied", data: { progress } });
  }
  expect(other.requests).toEqual([]);
});
