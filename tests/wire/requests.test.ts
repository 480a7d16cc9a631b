import type { ServerResponse } from "node:http";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import type { SeenRequest } from "../support/test-server.ts";
import { refusal, rig } from "./rig.ts";

/** `/307?URL` redirects there. */
function redirecting({ url }: SeenRequest, response: ServerResponse) {
  const [, status, location] = /^\/(30\d)\?(.*)/.exec(url) ?? [];
  return status
    ? void response.writeHead(Number(status), { location: decodeURIComponent(location!) }).end("Moved")
    : "Here";
}
const POST = { method: "POST", body: { n: 1 } };

describe("bodies", () => {
  const text = "héllo ".repeat(100_000);

  it.each([
    ["gzip", gzipSync(text)],
    ["deflate", deflateSync(text)],
    ["DEFLATE", deflateRawSync(text)],
    ["gzip, br", brotliCompressSync(gzipSync(text))],
    ["none", Buffer.from(text)],
  ])("are decoded from %s", async (coding, bytes) => {
    const { site, request } = await rig();
    const { origin } = await site((_, response) => void response.setHeader("content-encoding", coding).end(bytes));
    expect((await request(origin)).body === text).toBe(true);
    expect((await request(origin, { method: "HEAD" })).body).toBe("");
  });

  it("are refused where their JSON is more than a verifier reads, so the history still verifies", async () => {
    const { site, request, vault } = await rig();
    const { origin } = await site((_, response) => void response.end(Buffer.alloc(6e6)));
    expect(await refusal(request(origin))).toMatchObject({ code: "limit_exceeded", data: { limit: 32 << 20 } });
    expect((await vault.verify()).failure).toBeUndefined();
  });

  it.each([204, 304])("end at the headers of a %i, whatever length those state", async (status) => {
    const { site, request } = await rig();
    const head = `HTTP/1.1 ${status} X\r\ncontent-length: 20\r\n\r\n`;
    const { origin } = await site(({ url }, response) =>
      url === "/well" ? "well" : void response.socket?.write(head),
    );
    expect(await request(origin, { method: "POST" })).toMatchObject({ status, body: "" });
    expect((await request(`${origin}/well`)).body).toBe("well");
  });

  it("are text in their charset, or else base64", async () => {
    const { site, request } = await rig();
    const { origin } = await site(
      ({ url }, response) =>
        void response.setHeader("content-type", `text/plain; ${url.slice(1)}`).end(Buffer.of(0xe9)),
    );
    expect(await request(`${origin}/charset=latin1`)).toMatchObject({ body: "é" });
    expect(await request(origin)).toMatchObject({ body: "6Q==", encoding: "base64" });
  });

  const bomb = Buffer.concat(Array(2000).fill(gzipSync(Buffer.alloc(1_000_000))));
  it.each<[string, (response: ServerResponse) => unknown, object]>([
    [
      "a bomb",
      (response) => response.setHeader("content-encoding", "gzip, gzip").end(gzipSync(bomb)),
      { code: "limit_exceeded" },
    ],
    [
      "a long body, unread",
      (response) => response.writeHead(200, { "content-length": 10_000_001 }).flushHeaders(),
      { code: "limit_exceeded" },
    ],
    ["long headers", (response) => response.setHeader("x", "x".repeat(70_000)).end(), { code: "limit_exceeded" }],
    [
      "cut gzip",
      (response) => response.setHeader("content-encoding", "gzip").end(gzipSync(text).subarray(0, 500)),
      { data: { problem: "encoding" } },
    ],
    [
      "a cut body",
      (response) => response.writeHead(200, { "content-length": 9 }).write("abc", () => response.destroy()),
      { data: { problem: "closed" }, retryable: true },
    ],
    ["what is not HTTP", (response) => response.socket?.end("SSH-2.0\r\n"), { data: { problem: "malformed" } }],
    [
      "a bad redirect",
      (response) => response.writeHead(302, { location: "http://[" }).end(),
      { data: { problem: "redirect" } },
    ],
    ["a redirect loop", (response) => response.writeHead(302, { location: "/" }).end(), { code: "limit_exceeded" }],
    ["zstd", (response) => response.setHeader("content-encoding", "zstd").end("x"), { code: "unsupported" }],
  ])("fail clearly on %s", async (_, answer, expected) => {
    const { site, request } = await rig();
    const { origin } = await site(({ url }, response) => (url === "/well" ? "well" : void answer(response)));
    expect(await refusal(request(origin))).toMatchObject(expected);
    expect((await request(`${origin}/well`)).body).toBe("well");
  });
});

describe("a failed request", () => {
  it("says how far it got, and only a read is sent again", async () => {
    const { site, request, set } = await rig();
    const { origin, requests, stop } = await site(({ url }, response) => void (url === "/slow" || response.destroy()));
    const dropped = await refusal(request(origin, POST));
    expect(dropped).toMatchObject({ code: "network_error", data: { progress: "sent" }, retryable: false });
    expect(dropped.message).toContain("may have taken effect");
    expect(await refusal(request(origin))).toMatchObject({ data: { progress: "sent" }, retryable: true });
    expect(requests.map(({ method }) => method)).toEqual(["POST", "GET", "GET"]);

    await set("network.timeoutMs", "300");
    expect(await refusal(request(`${origin}/slow`))).toMatchObject({ code: "timeout", retryable: true });
    expect(await refusal(request(`${origin}/slow`, POST))).toMatchObject({
      code: "timeout",
      data: { progress: "sent" },
      retryable: false,
    });
    await set("network.timeoutMs", 30_000);
    await stop();
    expect(await refusal(request(origin, POST))).toMatchObject({
      data: { problem: "connect", progress: "not_started" },
      retryable: true,
    });
  });

  it("ends when it is cancelled in mid-body", async () => {
    const { site, vault } = await rig();
    const caller = new AbortController();
    const { origin } = await site(
      (_, response) => void response.write("a", () => setTimeout(() => caller.abort(), 20)),
    );
    expect((await refusal(vault.run("network.request", { url: origin }, { signal: caller.signal }))).code).toBe(
      "cancelled",
    );
  });

  it.each([
    { url: "file:///x" },
    { method: "TRACE" },
    { body: "x" },
    { headers: { host: "x" } },
    { headers: { a: "b\r\nc: d" } },
    { header: {} },
  ])("is refused for %j", async (mistake) => {
    const { site, request } = await rig();
    const { origin, requests } = await site(() => "");
    expect([(await refusal(request(origin, mistake))).code, requests]).toEqual(["invalid_input", []]);
  });
});

describe("redirects", () => {
  it.each([
    [301, "POST", "GET"],
    [302, "POST", "GET"],
    [302, "PUT", "PUT"],
    [303, "PUT", "GET"],
    [307, "POST", "POST"],
    [308, "POST", "POST"],
  ])("%i turns %s into %s", async (status, method, next) => {
    const { site, request } = await rig();
    const [first, second] = [await site(redirecting), await site(redirecting)];
    const headers = { origin: first.origin, referer: `${first.origin}/form?private`, "x-api-key": "own" };
    const reply = await request(`${first.origin}/${status}?${second.origin}/end#part`, { ...POST, method, headers });
    const [{ body, ...seen }] = second.requests as [SeenRequest];
    expect(reply.url).toBe(`${second.origin}/end#part`);
    expect([seen.method, seen.url, seen.headers.referer]).toEqual([next, "/end", `${first.origin}/`]);
    expect([first.requests[0]?.headers["x-api-key"], seen.headers["x-api-key"]]).toEqual(["own", undefined]);
    const content = [String(body), seen.headers["content-type"], seen.headers.origin];
    expect(content).toEqual(next === "GET" ? ["", undefined, undefined] : ['{"n":1}', "application/json", "null"]);
  });

  it("keep the bytes of a location and a cookie", async () => {
    const { site, request } = await rig();
    const bytes = Buffer.from("café").toString("latin1");
    const { origin, requests } = await site(({ url }, response) =>
      url === "/"
        ? void response.writeHead(302, { location: `/${bytes}?q=\xe9`, "set-cookie": `a=${bytes}` }).end()
        : "",
    );
    await request(origin);
    expect(requests[1]).toMatchObject({ url: "/caf%C3%A9?q=%E9", headers: { cookie: `a=${bytes}` } });
  });

  it("need their own approval for a POST, and the first is not sent again", async () => {
    const test = await rig();
    const [first, second] = [await test.site(redirecting), await test.site(redirecting, "read")];
    const { data } = await refusal(test.request(`${first.origin}/307?${second.origin}/end`, POST));
    expect(data).toMatchObject({ summary: `POST ${second.origin}/end`, progress: "completed" });
    await test.restart();
    await test.vault.approve(String(data.id));
    await test.vault.resume(String(data.id));
    expect([...first.requests, ...second.requests].map(({ body }) => String(body))).toEqual(['{"n":1}', '{"n":1}']);
  });
});

describe("a change", () => {
  it("is in the log before it leaves", async () => {
    const { site, request, store } = await rig();
    const { origin } = await site(() => JSON.parse(Buffer.from(store.log.at(-1)!).toString()).receipt.intent);
    expect((await request(origin, POST)).body).toBe("system.dispatched");
  });

  it("is approved exactly, and once", async () => {
    const { site, request, vault } = await rig();
    const { origin, requests } = await site(() => "", "read");
    const idOf = async (asked: object) => String((await refusal(request(origin, asked))).data.id);
    const id = await idOf(POST);
    expect(await idOf(POST)).toBe(id);
    await vault.approve(id);
    expect(await idOf({ ...POST, body: { n: 2 } })).not.toBe(id);
    await request(origin, POST);
    expect(await idOf(POST)).not.toBe(id);
    expect(requests).toHaveLength(1);
  });

  it("includes a link with an anti-forgery token, unless the site added it to its own redirect", async () => {
    const { site, request } = await rig();
    const { origin } = await site(
      ({ url, ...rest }, response) =>
        redirecting({ ...rest, url: url === "/home" ? "/302?/?sesskey=1234abcd" : url }, response),
      "read",
    );
    const other = await site(redirecting);
    const changes = [
      "/?do=delete&sectok=1234abcd",
      "/?_wpnonce=1",
      "/?a=b;CSRF-Token=1",
      "/?authenticity%5Ftoken=1",
      `/302?${encodeURIComponent("/?sectok=1234abcd")}`,
    ];
    for (const url of [
      ...changes.map((path) => origin + path),
      `${other.origin}/302?${encodeURIComponent(`${origin}/?sectok=1`)}`,
    ])
      expect((await refusal(request(url))).code).toBe("approval_required");
    expect((await refusal(request(origin, { headers: { "X-HTTP-Method-Override": "DELETE" } }))).code).toBe(
      "approval_required",
    );
    for (const path of ["/home", "/?do=login&sectok=", "/?q=csrf", "/?pageToken=1", "/?X-Amz-Security-Token=1"])
      expect((await request(origin + path)).body).toBe("Here");
  });
});

describe("settings", () => {
  it("are checked, kept and reset, by the operator alone", async () => {
    const test = await rig();
    const { origin, requests } = await test.site(() => "");
    expect((await refusal(test.set("network.timeout", 5))).message).toContain("network.timeoutMs");
    expect((await refusal(test.set("network.timeoutMs", "soon"))).message).toContain("whole number of milliseconds");
    expect((await refusal(test.set("network.proxy", "socks5://me:proxy-password@x"))).code).toBe("invalid_input");
    expect((await refusal(test.set("files.uploads", "relative"))).message).toContain("absolute");
    for (const key of ["files.uploads", "network.ca"])
      expect((await refusal(test.set(key, import.meta.filename))).code).toBe("invalid_config");
    expect((await refusal(test.run("config.get", {}, "agent"))).code).toBe("permission_required");

    await test.set("network.userAgent", "Tester/1");
    await test.restart();
    await test.request(origin);
    expect(requests[0]?.headers["user-agent"]).toBe("Tester/1");
    await test.run("config.unset", { key: "network.userAgent" });
    expect(await test.run("config.get", { key: "network.userAgent" })).toMatchObject({
      settings: [{ isDefault: true }],
    });
    test.expectNoTraceOf("proxy-password");
  });
});
