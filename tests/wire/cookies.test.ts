import type { ServerResponse } from "node:http";
import { afterEach, describe, expect, it, vi } from "vitest";
import type { SeenRequest } from "../support/test-server.ts";
import { refusal, rig } from "./rig.ts";

const TOKEN = "k3Jx9QmZ27bTn5Lw";

const setting =
  (...cookies: string[]) =>
  ({ url }: SeenRequest, response: ServerResponse) => {
    if (url === "/in") response.setHeader("set-cookie", cookies);
    return "<p>Hello</p>";
  };

afterEach(() => void vi.useRealTimers());

describe("cookies", () => {
  it("belong to one actor and session, and survive a restart", async () => {
    const test = await rig();
    const { origin, requests } = await test.site(
      setting(`sid=${TOKEN}; HttpOnly`, "narrow=1; Path=/other", "stolen=1; Domain=example.org"),
    );
    await test.open(`${origin}/in`, "ann");
    await test.restart();
    await test.open(origin, "ann");
    await test.open(origin, "bob");
    await test.web("web.open", { url: origin, session: "second" }, "ann");
    await test.request(origin, {}, "ann");
    expect(requests.slice(1).map(({ headers }) => headers.cookie)).toEqual([
      `sid=${TOKEN}`,
      undefined,
      undefined,
      undefined,
    ]);
    test.expectNoTraceOf(TOKEN);
  });

  it("are stored only when they change, and expire however often they are used", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const test = await rig();
    const { origin, requests } = await test.site(setting("a=1; Max-Age=1000"));
    await test.request(`${origin}/in`);
    const written = vi.spyOn(test.store.secrets, "set");
    vi.advanceTimersByTime(2000);
    await test.request(`${origin}/in`);
    expect(written).not.toHaveBeenCalled();
    for (let visit = 0; visit < 2; visit++) {
      vi.advanceTimersByTime(600_000);
      await test.request(origin);
    }
    expect(requests.slice(2).map(({ headers }) => headers.cookie)).toEqual(["a=1", undefined]);
  });

  it("stay deleted after a restart, and are bounded", async () => {
    const test = await rig();
    const many = Array.from({ length: 200 }, (_, index) => `c${index}=1`);
    const { origin, requests } = await test.site(({ url }, response) => {
      response.setHeader(
        "set-cookie",
        { "/in": [...many, `big=${"x".repeat(5000)}`], "/out": ["c199=; Max-Age=0"] }[url] ?? [],
      );
      return "";
    });
    for (const path of ["/in", "/out"]) await test.request(origin + path);
    await test.restart();
    await test.request(origin);
    expect(requests[2]?.headers.cookie).toBe(many.slice(20, 199).join("; "));
  });

  it("follow SameSite", async () => {
    const test = await rig();
    const { port, requests } = await test.site(setting("strict=1; SameSite=Strict", "lax=1; SameSite=Lax", "any=1"));
    const bank = `http://www.bank.example.org:${port}`;
    const page = await test.site(
      () => `<a href="${bank}/">Link</a><form method=post action="${bank}/"><button>Post</button></form>`,
    );
    const [sibling, stranger] = ["app.example.org", "example.net"].map((host) => `http://${host}:${page.port}`);
    for (const origin of [bank, sibling!, stranger!]) {
      test.fence.names[new URL(origin).hostname] = ["127.0.0.1"];
      await test.vault.allow(origin, { submit: true });
    }
    await test.open(`${bank}/in`);
    for (const origin of [sibling!, stranger!]) {
      for (const action of [
        { do: "follow", name: "Link" },
        { do: "submit", name: "Post" },
      ])
        await test.open(origin).then(() => test.act(action));
    }
    const all = "strict=1; lax=1; any=1";
    expect(requests.slice(1).map(({ headers }) => headers.cookie)).toEqual([all, all, "lax=1; any=1", "any=1"]);
  });

  it("are hidden when echoed, without spoiling words or form tokens", async () => {
    const test = await rig();
    const { origin, requests } = await test.site(({ url, headers }, response) => {
      if (url !== "/")
        response.setHeader("set-cookie", [
          `csrftoken=${TOKEN}`,
          "role=administrator; HttpOnly",
          "flavour=oatmeal-raisin-42",
        ]);
      return `<p>Hello administrator</p><pre>${headers.cookie}</pre><a href="/?role=administrator">Mine</a>
        <form method=post action=/><input type=hidden name=csrf value=${TOKEN}><button>Save</button></form>`;
    });
    await test.open(`${origin}/set?flavour=oatmeal-raisin-42`);
    await test.act({ do: "submit", name: "Save" });
    expect(String(requests[1]?.body)).toBe(`csrf=${TOKEN}`);
    const page = await test.open(origin);
    expect(page).toContain("Hello administrator");
    expect(page).toMatch(/csrftoken=__secret_cookie_\w+; role=__secret_cookie_\w+; flavour=oatmeal-raisin-42/);
    test.expectNoTraceOf(TOKEN);
    await test.expectVerified();
  });

  it("go where their own site sends them, as an OAuth state does", async () => {
    const test = await rig();
    const provider = await test.site(() => "Sign in");
    const { origin } = await test.site(
      (_, response) =>
        void response
          .writeHead(302, { "set-cookie": `state=${TOKEN}; HttpOnly`, location: `${provider.origin}/?state=${TOKEN}` })
          .end(),
    );
    await test.open(origin);
    await test.act({ do: "reload" });
    expect(provider.requests.map(({ url }) => url)).toEqual(Array(2).fill(`/?state=${TOKEN}`));
    test.expectNoTraceOf(TOKEN);
  });

  it("are imported from a Playwright storage state", async () => {
    const test = await rig();
    const { origin, requests } = await test.site(() => "Hello");
    const cookie = {
      name: "sid",
      value: TOKEN,
      domain: "127.0.0.1",
      path: "/",
      expires: -1,
      httpOnly: true,
      sameSite: "Lax",
    };
    const cookies = [
      cookie,
      { ...cookie, name: "old", expires: 1.5 },
      { ...cookie, name: "bad", value: "a\r\nb" },
      { ...cookie, domain: ".example.org" },
    ];
    const state = `\ufeff${JSON.stringify({ cookies, origins: [] }, null, 2).replaceAll("\n", "\r\n")}`;
    expect((await refusal(test.run("secret.importCookies", { state: state.slice(0, -9) }))).code).toBe("invalid_input");
    expect(await test.run("secret.importCookies", { state, agent: "ann" })).toEqual({
      imported: 2,
      skipped: 2,
      domains: ["127.0.0.1", "example.org"],
    });
    await test.restart();
    await test.open(origin, "ann");
    expect(requests[0]?.headers.cookie).toBe(`sid=${TOKEN}`);
    test.expectNoTraceOf(TOKEN);
  });
});
