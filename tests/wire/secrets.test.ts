import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import type { RequestDetail } from "../../host-shared/base/values/sealed-request.ts";
import { describeRequest } from "../../host-shared/proof/audit/request-review.ts";
import { filesOfVault, placesHolding } from "../support/secret-search.ts";
import { tempDir } from "../support/temp.ts";
import { type SeenRequest, testServer } from "../support/test-server.ts";
import { refusal, rig } from "./rig.ts";

const SECRET = `p&ss "wörd"/<9>+%`;
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
const posted = (requests: SeenRequest[]) =>
  Object.fromEntries(new URLSearchParams(String(requests.findLast(({ method }) => method === "POST")?.body)));
const placeholderIn = (text: string) => /__secret_\w+?_[0-9a-f]{12}__/.exec(text)![0];

const LOGIN = `<form method=post action=/in><label>Note <input name=note></label>
  <label>Password <input type="password" name=password></label><button>Log in</button></form>`;
const COMMENT = "<form method=post><label>Comment <input name=password></label><button>Post</button></form>";
const login = ({ method, url, body }: SeenRequest) =>
  method === "GET"
    ? url === "/comment"
      ? COMMENT
      : LOGIN
    : `<p>You sent ${escaped(new URLSearchParams(String(body)).get("password")!)} as ${body}</p>`;
const submit = { do: "submit", name: "Log in" };

describe.each([
  ["a named secret", { secret: "crm" }],
  ["a typed password", { value: SECRET }],
])("%s", (_, source) => {
  async function atLogin(allow: "submit" | "read") {
    const test = await rig();
    const server = await test.site(login, allow);
    if ("secret" in source) await test.run("secret.set", { name: "crm", origin: server.origin, value: SECRET });
    await test.open(server.origin);
    return { test, ...server, fill: { do: "fill", name: "Password", ...source } };
  }

  it("reaches its origin and nothing else, though the page echoes it", async () => {
    const { test, requests, fill } = await atLogin("submit");
    expect(await test.act(fill, submit)).toContain("You sent __secret_");
    expect(posted(requests)).toEqual({ note: "", password: SECRET });
    test.expectNoTraceOf(SECRET);
    await test.expectVerified();
  });

  it("is not sent from a field of the same name that its placeholder is copied to", async () => {
    const { test, fill, origin, requests } = await atLogin("submit");
    await test.act(fill, submit);
    const sealed = Buffer.concat([...test.store.blobs.values()]).toString();
    const placeholder = /"name":"password","value":"(__secret_\w+)"/.exec(sealed)![1];
    await test.open(`${origin}/comment`);
    await test.act({ do: "fill", name: "Comment", value: placeholder }, { do: "submit", name: "Post" });
    expect(posted(requests)).toEqual({ password: placeholder });
  });

  it("is masked for the operator, and sent once after a restart", async () => {
    const { test, requests, fill, origin } = await atLogin("read");
    const batch = [{ do: "fill", name: "Note", value: "hi\u001b[2J" }, fill, submit];
    const id = String((await refusal(test.act(...batch))).data.id);
    const blob = await test.vault.blob(test.vault.approval(id)!.change.detail);
    const review = describeRequest(JSON.parse(Buffer.from(blob).toString()).change as RequestDetail);
    expect(review).toContain(`POST ${origin}/in\nChanged:\n  Note: "" -> hi\\u001b[2J\n`);
    expect(review).toMatch(/\n {2}password: \[secret (crm|typed)\]$/);

    await test.restart();
    await test.vault.approve(id);
    await test.vault.resume(id);
    await test.vault.resume(id);
    expect(requests.map(({ method }) => method)).toEqual(["GET", "POST"]);
    expect(posted(requests).password).toBe(SECRET);
    test.expectNoTraceOf(SECRET);
    await test.expectVerified();
  });
});

describe("placeholders", () => {
  const TEXT = `teh key is ${SECRET}, at /?k=${encodeURIComponent(SECRET)} or ${JSON.stringify(SECRET)} or ${escaped(SECRET)}`;

  async function wiki() {
    const test = await rig();
    const pages: Record<string, string> = { "/private": TEXT, "/public": "empty" };
    const server = await test.site(({ method, url, body }) => {
      if (method === "POST") pages[url] = new URLSearchParams(String(body)).get("text")!;
      return `<form method=post><label>Text <textarea name=text>${escaped(pages[url] ?? "")}</textarea></label>
        <label>Summary <input name=summary></label><button>Save</button></form>`;
    });
    await test.run("secret.set", { name: "key", origin: server.origin, value: SECRET });
    const placeholder = placeholderIn(await test.open(`${server.origin}/private`));
    return { test, pages, placeholder, save: { do: "submit", name: "Save" }, ...server };
  }

  it("keep a wiki page intact, in each spelling", async () => {
    const { test, pages, save } = await wiki();
    await test.act({ do: "replace", name: "Text", old: "teh", new: "the" }, save);
    expect(pages["/private"]).toBe(TEXT.replace("teh", "the"));
    test.expectNoTraceOf(SECRET);
    await test.expectVerified();
  });

  it("are only text in another field, form or address, even once the server repeats them", async () => {
    const { test, pages, placeholder, save, origin, requests } = await wiki();
    await test.act({ do: "fill", name: "Summary", value: placeholder }, save);
    expect(posted(requests)).toEqual({ text: TEXT, summary: placeholder });

    await test.open(`${origin}/public`);
    await test.act({ do: "fill", name: "Text", value: placeholder }, save);
    await test.act(save);
    expect(pages["/public"]).toBe(placeholder);

    await test.open(`${origin}/?q=${placeholder}`);
    await test.act({ do: "reload" });
    expect(requests.slice(-2).map(({ url }) => url)).toEqual([`/?q=${placeholder}`, `/?q=${placeholder}`]);
    expect(await refusal(test.request(origin, { method: "PUT", body: placeholder }))).toMatchObject({
      code: "unsupported",
    });
  });

  it("are only text in another origin's page, however it spells them", async () => {
    const { test, pages, placeholder, origin } = await wiki();
    const value = placeholder.replaceAll("_", "&#95;");
    const other = await test.site(
      () =>
        `<form method=post action="${origin}/public"><input type=hidden name=text value="${value}"><button>Go</button></form>`,
    );
    await test.open(other.origin);
    await test.act({ do: "submit", name: "Go" });
    expect(pages["/public"]).toBe(placeholder);
  });

  it("are restored in a page's own links and redirects, but not for another origin", async () => {
    const test = await rig();
    const other = await test.site(() => "other");
    const query = `?k=${encodeURIComponent(SECRET)}`;
    const { origin, requests } = await test.site(({ url }, response) => {
      if (url === "/") return void response.writeHead(302, { location: `/home${query}`, "x-echo": query }).end();
      response.setHeader("x-echo", query);
      return `<a href="/next${query}">Next</a> <a href="${other.origin}/${query}">Away</a>`;
    });
    await test.run("secret.set", { name: "key", origin, value: SECRET });
    await test.open(origin);
    await test.act({ do: "follow", name: "Next" });
    expect(requests.map(({ url }) => url)).toEqual(["/", `/home${query}`, `/next${query}`]);
    expect((await refusal(test.act({ do: "follow", name: "Away" }))).code).toBe("secret_denied");
    expect(other.requests).toEqual([]);
    test.expectNoTraceOf(SECRET);
  });
});

describe("secrets", () => {
  it("are in no file of the vault and no export, in any spelling", async () => {
    const { origin, requests } = await testServer(login);
    const [path, exported] = [tempDir(), join(tempDir(), "audit.cfx")];
    const vault = await openVault({ path });
    await vault.allow(origin, { submit: true });
    await vault.run("secret.set", { name: "crm", origin, value: SECRET });
    for (const source of [{ secret: "crm" }, { value: `typed ${SECRET.toUpperCase()}` }]) {
      await vault.run("web.open", { url: origin });
      await vault.run("web.act", { state: "latest", actions: [{ do: "fill", name: "Password", ...source }, submit] });
    }
    await vault.export(exported);
    await vault.close();
    expect(placesHolding(SECRET, [requests[1]!.body])).toHaveLength(1);
    for (const places of [filesOfVault(path), [readFileSync(exported)]]) {
      expect(placesHolding("<p>You sent", places), "the pages are searched").not.toEqual([]);
      for (const secret of [SECRET, SECRET.toUpperCase()]) expect(placesHolding(secret, places)).toEqual([]);
    }
  });

  it("fill no field of another origin, and do not follow a redirect to one", async () => {
    const test = await rig();
    const other = await test.site(login);
    const { origin } = await test.site(({ method }, response) =>
      method === "GET" ? LOGIN : void response.writeHead(307, { location: other.origin }).end(),
    );
    await test.run("secret.set", { name: "crm", origin, value: SECRET });
    const fill = { do: "fill", name: "Password", secret: "crm" };
    await test.open(origin);
    expect((await refusal(test.act({ ...fill, secret: "cmr" }))).message).toContain("has: crm");
    expect(await refusal(test.act(fill, submit))).toMatchObject({
      code: "secret_denied",
      data: { progress: "completed" },
    });
    await test.open(other.origin);
    expect((await refusal(test.act(fill))).code).toBe("secret_denied");
    expect(other.requests.map(({ method }) => method)).toEqual(["GET"]);
  });

  it("stay out of a GET form's URL, even short ones", async () => {
    const test = await rig();
    const { origin, requests } = await test.site(() => LOGIN.replace("post", "get"));
    await test.open(origin);
    await test.act({ do: "fill", name: "Password", value: "z~Q7" }, submit);
    await test.act({ do: "reload" });
    expect(requests.slice(1).map(({ url }) => url)).toEqual(Array(2).fill("/in?note=&password=z%7EQ7"));
    test.expectNoTraceOf("z~Q7");
  });

  it("leave a login page working when the password is a word in its markup", async () => {
    const test = await rig();
    const { origin, requests } = await test.site(() => LOGIN);
    await test.open(origin);
    for (let attempt = 0; attempt < 2; attempt++)
      await test.act({ do: "fill", name: "Password", value: "password" }, submit);
    expect(posted(requests)).toEqual({ note: "", password: "password" });
  });

  it.each([
    [
      { kind: "basic", username: "ann", value: SECRET },
      "authorization",
      `Basic ${Buffer.from(`ann:${SECRET}`).toString("base64")}`,
    ],
    [{ kind: "bearer", value: "Bearer t0ken/for+test" }, "authorization", "Bearer t0ken/for+test"],
    [{ header: "X-Api-Key", value: "key-for-the-test" }, "x-api-key", "key-for-the-test"],
  ])("go in a header to their own origin only: %j", async (secret, header, sent) => {
    const test = await rig();
    const other = await test.site(() => "other");
    const { origin, requests } = await test.site(({ url, headers }, response) =>
      url === "/away" ? void response.writeHead(302, { location: other.origin }).end() : JSON.stringify(headers),
    );
    await test.run("secret.set", { name: "api", origin, ...secret });
    expect((await test.request(origin)).body).toContain("__secret_api_");
    await test.request(`${origin}/away`);
    await test.run("secret.remove", { name: "api" });
    await test.request(origin);
    expect([...requests, ...other.requests].map(({ headers }) => headers[header])).toEqual([
      sent,
      sent,
      undefined,
      undefined,
    ]);
    for (const text of [secret.value, sent.split(" ").at(-1)!]) test.expectNoTraceOf(text);
  });

  it("take a login from a URL for the rest of the session", async () => {
    const test = await rig();
    const { origin, requests } = await test.site(
      ({ headers }) => `${atob(headers.authorization!.slice(6)).slice(4)} <a href=/next>Next</a>`,
    );
    await test.open(origin.replace("//", "//ann:open%40sesame@"));
    await test.act({ do: "follow", name: "Next" });
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(
      Array(2).fill(`Basic ${btoa("ann:open@sesame")}`),
    );
    test.expectNoTraceOf("open@sesame");
  });

  it("are the operator's, and stay out of the log when a call is refused", async () => {
    const test = await rig();
    const good = { name: "crm", origin: "crm.example.org/login", value: SECRET };
    expect((await refusal(test.run("secret.set", good, "agent"))).code).toBe("permission_required");
    const mistakes = [
      { name: "a__b" },
      { origin: "ftp://x" },
      { kind: "bearer" },
      { kind: "basic" },
      { password: SECRET },
      { value: [SECRET] },
      { header: "Host" },
    ];
    for (const mistake of mistakes)
      expect((await refusal(test.run("secret.set", { ...good, ...mistake }))).code).toBe("invalid_input");
    for (const request of [
      { headers: { Authorization: SECRET } },
      { url: `http://a:${encodeURIComponent(SECRET)}@x.test/` },
    ])
      expect((await refusal(test.request("http://x.test/", request))).message).toContain("counterfoil secret set");

    await Promise.all(["crm", "alpha"].map((name) => test.run("secret.set", { ...good, name })));
    await test.restart();
    const secrets = ["alpha", "crm"].map((name) => ({ name, origin: "https://crm.example.org", kind: "field" }));
    expect(await test.run("secret.list", {})).toEqual({ secrets });
    expect((await refusal(test.run("secret.remove", { name: "other" }))).code).toBe("not_found");
    test.expectNoTraceOf(SECRET);
  });
});
