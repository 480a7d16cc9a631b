import { expect, test } from "vitest";
import { browse, failureOf } from "./browse.ts";

const KEY = "k3y/9f8e+7d6c";
const PAGES = {
  "/pay": '<form method="post"><label>Card number <input name="n"></label><button>Pay</button></form>',
  "/echo": ({ url, body }: { url: string; body: Buffer }) => `<p>${url} ${body}`,
};
const capabilities = ["web", "network.request"];
const manifest = { id: "api", name: "API", version: "1.0.0", capabilities, intents: { "api.call": {} } };
const source = `export async function run({ payload: { request, open, actions } }, ctx) {
  if (request) return ctx.network.request(request);
  const reply = await ctx.web.open({ url: open });
  return actions ? ctx.web.act({ actions }) : reply;
}`;

async function api() {
  const web = await browse(PAGES);
  await web.vault.install({ manifest, source }, { grant: true });
  await web.open("/pay");
  web.site.requests.length = 0;
  return { web, url: `${web.site.origin}/echo`, call: (payload: unknown) => web.vault.run("api.call", payload) };
}

test("a dApp that writes out a credential is refused before anything is sent", async () => {
  const { web, url, call } = await api();
  const calls = {
    api_key: { request: { url: `${url}?api_key=abc123456` } },
    "x-auth-token": { request: { url, headers: { "X-Auth-Token": "abc123456" } } },
    password: { request: { url, method: "POST", body: { user: "ada", password: "guess" } } },
    otp: { request: { url, method: "POST", body: "user=ada&otp=123456" } },
    access_token: { open: `${url}#access_token=abc123456` },
  };
  for (const [parameter, payload] of Object.entries(calls))
    expect(await failureOf(call(payload))).toMatchObject({ code: "secret_required", data: { parameter } });
  expect(web.site.requests).toEqual([]);
  const actions = [{ do: "fill", name: "Card number", value: "4000056655665556" }];
  expect((await failureOf(call({ open: `${web.site.origin}/pay`, actions }))).code).toBe("secret_required");
});

test("a dApp may send what a site handed out for a visit, and everyday names", async () => {
  const { web, url, call } = await api();
  const query = "?key=a1b2c3d4e5f6a7b8c9&session_id=cs_12345678&page_token=p12345678";
  await call({ request: { url: url + query } });
  expect(web.site.requests.map((each) => each.url)).toEqual([`/echo${query}`]);
});

test("a dApp names a secret that is for any field, which reaches its own origin and not the record", async () => {
  const { web, url, call } = await api();
  const { origin } = web.site;
  await web.vault.run("secret.set", { name: "key", origin, value: KEY, field: "any" });
  await web.vault.run("secret.set", { name: "login", origin, value: "c0rrect-h0rse" });
  await web.vault.run("secret.set", { name: "far", origin: "https://example.org", value: "0ther-s1te", field: "any" });
  const [headers, body] = [{ "x-api-key": "secret:key" }, { password: "secret:key", q: "secret:key" }];
  await call({ request: { url: `${url}?api_key=secret:key`, method: "POST", headers, body } });
  await call({ open: `${url}?api_key=secret%3Akey` });
  for (const name of ["login", "far"])
    expect((await failureOf(call({ open: `${url}?api_key=secret:${name}` }))).code).toBe("secret_denied");

  expect(web.site.requests.map((each) => each.url)).toEqual(Array(2).fill(`/echo?api_key=${encodeURIComponent(KEY)}`));
  expect(web.site.requests[0]!.headers["x-api-key"]).toBe(KEY);
  expect(JSON.parse(web.posts()[0]!)).toEqual({ password: KEY, q: "secret:key" });
  // Any four hex digits turn up in a hash or a signature now and then.
  expect(web.recorded().replace(/[0-9a-f]{16,}/g, "")).not.toContain("9f8e");
});
