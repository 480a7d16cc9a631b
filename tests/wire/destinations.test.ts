import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { refusal, rig } from "./rig.ts";

// Only ever given to the fenced dialer, which connects to the test's own servers.
const PUBLIC = "93.184.215.14";
const denied = { code: "destination_denied", data: { progress: "not_started" }, retryable: false };

describe("destination policy", () => {
  it("refuses a private address until it is allowed, and says how", async () => {
    const { site, request, vault } = await rig();
    const { origin, requests } = await site(() => "hello", "nothing");
    const error = await refusal(request(origin));
    expect(error).toMatchObject(denied);
    expect(error.message).toBe(
      `${origin} is a private address. The operator can allow it: counterfoil allow ${origin}`,
    );
    expect(await refusal(request(origin, { method: "POST" }))).toMatchObject(denied);
    expect([requests, vault.approvals()]).toEqual([[], []]);
    await vault.allow(origin);
    expect(await request(origin)).toMatchObject({ status: 200, body: "hello" });
  });

  it("sees through odd spellings", async () => {
    const { site, request, fence } = await rig();
    const { port } = await site(() => "", "nothing");
    const hosts =
      "2130706433 0x7f.1 0177.0.0.1 127.1 0 127.0.0.1. ①②⑦.0.0.1 LOCALHOST. a.localhost [::1] [::] [::ffff:127.0.0.1]";
    for (const host of hosts.split(" "))
      expect(await refusal(request(`http://${host}:${port}/`))).toMatchObject(denied);
    expect(fence.dialled).toEqual([]);
  });

  it("checks every address of a name", async () => {
    const { site, request, fence } = await rig();
    const { port } = await site(() => "hello", "nothing");
    fence.names = { "good.test": [PUBLIC], "mixed.test": [PUBLIC, "10.0.0.7"] };
    expect((await refusal(request(`http://mixed.test:${port}/`))).message).toContain("leads to 10.0.0.7");
    expect(await refusal(request(`http://mixed.test:${port}/`, { method: "POST" }))).toMatchObject(denied);
    expect(await refusal(request(`http://none.test:${port}/`))).toMatchObject({ data: { problem: "dns" } });
    expect(fence.dialled).toEqual([]);
    expect((await request(`http://good.test:${port}/`)).body).toBe("hello");
    expect(fence.lookups.filter((name) => name === "good.test")).toHaveLength(1);
  });

  it("refuses a name that is rebound after its approval, and a connection that arrives elsewhere", async () => {
    const { site, request, fence, vault } = await rig();
    const { port, requests } = await site(() => "", "nothing");
    const answers = [PUBLIC, PUBLIC, "127.0.0.1"];
    fence.names = { "rebind.test": () => [answers.shift()!], "good.test": [PUBLIC] };
    const { data } = await refusal(request(`http://rebind.test:${port}/`, { method: "POST" }));
    await vault.approve(String(data.id));
    expect(await refusal(vault.resume(String(data.id)))).toMatchObject(denied);
    fence.arrivesAt = "10.0.0.7";
    expect(await refusal(request(`http://good.test:${port}/`))).toMatchObject(denied);
    expect(requests).toEqual([]);
  });

  it("checks each hop of a redirect", async () => {
    const { site, request } = await rig();
    const inner = await site(() => "", "nothing");
    const outer = await site(({ url }, response) => void response.writeHead(302, { location: url.slice(2) }).end());
    for (const target of [inner.origin, "file:///nothing", "data:,x"])
      expect(await refusal(request(`${outer.origin}/?${target}`))).toMatchObject(denied);
    expect(inner.requests).toEqual([]);
  });

  it("does not lend one caller's connection to another", async () => {
    const { site, request, fence, vault } = await rig();
    const { port, requests } = await site(() => "", "nothing");
    fence.names = { "intranet.test": ["10.0.0.7"] };
    const origin = `http://intranet.test:${port}`;
    await vault.allow(origin, { agent: "trusted" });
    for (let sent = 0; sent < 2; sent++) {
      await request(origin, {}, "trusted");
      await setTimeout(10); // A connection is free a turn of the event loop after its response.
    }
    expect(await refusal(request(origin, {}, "other"))).toMatchObject(denied);
    expect([requests.length, fence.dialled.length]).toEqual([2, 1]);
  });

  it("refuses the host's own origins under any name, whatever is allowed", async () => {
    const refused: string[] = [];
    const { site, request, fence, vault, set } = await rig({ refused: () => refused });
    const { origin, port, requests } = await site(() => "");
    fence.names = { "alias.test": ["127.0.0.2"] };
    const names = [origin, ...["localhost", "alias.test", "0.0.0.0"].map((host) => `http://${host}:${port}`)];
    for (const name of names) await vault.allow(name).then(() => request(name));
    refused.push(origin);
    for (const name of names) expect(await refusal(request(name))).toMatchObject({ data: { reason: "refused" } });
    await set("network.refused", refused.pop());
    expect(await refusal(request(origin))).toMatchObject({ data: { reason: "refused" } });
    expect(requests).toHaveLength(names.length);
  });

  it("asks before an agent that holds evidence even looks up a name", async () => {
    const { site, request, fence, vault } = await rig();
    const { port } = await site(
      ({ url }, response) => (url === "/end" ? "read" : void response.writeHead(302, { location: "/end" }).end()),
      "nothing",
    );
    fence.names = { "news.test": [PUBLIC] };
    await vault.grant({ agent: "reader" }, ["evidence"]);
    const asked = await refusal(request(`http://news.test:${port}/?q=private`, {}, "reader"));
    expect([asked.code, fence.lookups]).toEqual(["approval_required", []]);
    await vault.approve(String(asked.data.id));
    expect((await request(`http://news.test:${port}/?q=private`, {}, "reader")).body).toBe("read");
  });

  it("keeps a dApp to its own origins, and replays its requests", async () => {
    const { site, vault } = await rig();
    const [own, other] = [await site(() => "own", "nothing"), await site(() => "other")];
    const manifest = {
      id: "get",
      name: "Get",
      version: "1.0.0",
      capabilities: ["network.request"],
      intents: { "get.it": { description: "Get" } },
    };
    const source = "export const run = async ({ payload }, ctx) => (await ctx.network.request(payload)).body;";
    await vault.install({ manifest, source }, { grant: true, origins: [own.origin] });
    expect((await vault.run("get.it", { url: own.origin })).result).toBe("own");
    expect(await refusal(vault.run("get.it", { url: other.origin }))).toMatchObject({
      code: "destination_denied",
      data: { reason: "confined" },
    });
    expect(await refusal(vault.run("get.it", { url: own.origin, method: "POST" }))).toMatchObject({
      code: "approval_required",
    });
    await own.stop();
    expect(await vault.verify()).toMatchObject({ ok: true });
  });
});

describe("behind a proxy", () => {
  const SHUT = 81;

  /** Tunnels to one port on loopback, except to `SHUT`. It answers a request to forward by itself. */
  async function proxyTo(port: number) {
    const asked: string[] = [];
    const server = createServer(({ url, headers }, response) => {
      asked.push(`${url} as ${atob(headers["proxy-authorization"]!.slice(6))}`);
      response.end("through");
    }).on("connect", ({ url, headers }, client) => {
      if (headers["proxy-authorization"] !== `Basic ${btoa("me:p@ss-for-proxy")}`)
        return client.end("HTTP/1.1 407 No\r\n\r\n");
      asked.push(url!);
      if (url!.endsWith(`:${SHUT}`)) return client.end("HTTP/1.1 403 No\r\n\r\n");
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(connect(port, "127.0.0.1").on("error", () => {})).pipe(client.on("error", () => {}));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return { asked, origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  }

  it("gives the proxy a name only if it is allowed or a tunnel is refused, and keeps its password out of the log", async () => {
    const { site, request, fence, vault, set, expectNoTraceOf } = await rig();
    const { port, requests } = await site(() => "through", "nothing");
    const proxy = await proxyTo(port);
    const proxyPort = fence.serve(proxy);
    fence.names = { "good.test": [PUBLIC], "inside.test": ["10.0.0.7"] };
    await set("network.proxy", proxy.origin);
    expect(await refusal(request("http://good.test/"))).toMatchObject({
      data: { problem: "proxy", detail: "status 407" },
    });

    await set("network.proxy", `http://me:p%40ss-for-proxy@127.0.0.1:${proxyPort}`);
    await vault.allow("http://named.test");
    expect((await request("http://good.test/")).body).toBe("through");
    expect((await request("http://named.test/")).body).toBe("through");
    expect((await request(`http://good.test:${SHUT}/a?b`)).body).toBe("through");
    for (const host of ["inside.test", "unknown.test"])
      expect(await refusal(request(`http://${host}/`))).toMatchObject(denied);
    await set("network.proxyBypass", "good.test");
    await request(`http://good.test:${port}/`);
    expect(proxy.asked).toEqual([
      `${PUBLIC}:80`,
      "http://named.test/ as me:p@ss-for-proxy",
      `${PUBLIC}:${SHUT}`,
      `http://good.test:${SHUT}/a?b as me:p@ss-for-proxy`,
    ]);
    expect(requests[0]?.headers).toMatchObject({ host: "good.test" });
    expect(requests[0]?.headers).not.toHaveProperty("proxy-authorization");
    expectNoTraceOf("p@ss-for-proxy");
  });
});
