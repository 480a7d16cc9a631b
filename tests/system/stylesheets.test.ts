import type { ServerResponse } from "node:http";
import { expect, test } from "vitest";
import { testServer } from "../support/test-server.ts";
import { browse, redirect } from "../web/browse.ts";

const css =
  (text: string, headers = {}) =>
  (_: unknown, response: ServerResponse) =>
    response.writeHead(200, { "content-type": "text/css", ...headers }).end(text);
const page = (head: string) => `<!doctype html>${head}<p>Shown<p class=a>Alpha<p class=b>Beta`;
const link = (href: string, more = "") => `<link rel=stylesheet href="${href}" ${more}>`;
const HIDES_A = ".a{display:none}";

test("sheets and their imports are fetched once for a site, and each step names their one blob", async () => {
  const web = await browse({
    "/1": page(link("/moved.css") + link("/print.css", "media=print")),
    "/2": page(`${link("/moved.css")}Two`),
    "/moved.css": redirect("/css/site.css", 301),
    "/css/site.css": css(`@import "more.css" layer(base); @import url(site.css); ${HIDES_A}`),
    "/css/more.css": css("p.a{display:block} .b{display:none}"),
  });
  for (const path of ["/1", "/2"]) expect((await web.open(path)).text).not.toMatch(/Alpha|Beta|note:/);
  expect(web.site.requests.map(({ url }) => url)).toEqual(["/1", "/moved.css", "/css/site.css", "/css/more.css", "/2"]);
  const [hash] = [...web.store.blobs].find(([, bytes]) => Buffer.from(bytes).includes("p.a{"))!;
  expect(web.store.log.filter((entry) => Buffer.from(entry).includes(hash))).toHaveLength(2);
});

test("a sheet that may not be stored is fetched for each page", async () => {
  let text = HIDES_A;
  const web = await browse({
    "/": page(link("/s.css")),
    "/s.css": (...args) => css(text, { "cache-control": "no-store" })(...args),
  });
  expect((await web.open("/")).text).not.toContain("Alpha");
  text = "";
  expect((await web.open("/")).text).toContain("Alpha");
});

test("a sheet that is refused, absent, or would act is missing, and the page says so", async () => {
  const other = await testServer(css(HIDES_A));
  const web = await browse(
    {
      "/refused": page(link(`${other.origin}/s.css`)),
      "/absent": page(link("/gone.css")),
      "/acts": page(link("/s.css?csrf_token=abc")),
      "/gone.css": (_, response) => response.writeHead(404).end(),
    },
    { submit: false },
  );
  expect((await web.open("/refused")).text).toMatch(/note: A style sheet is missing \(.*not allowed\)[\s\S]*Alpha/);
  expect((await web.open("/absent")).text).toContain("HTTP 404");
  expect((await web.open("/acts")).text).toContain("not allowed");
  expect(other.requests).toEqual([]);
  expect(web.site.requests.some(({ url }) => url.includes("csrf"))).toBe(false);
});

test("a sheet that never comes is waited for once", async () => {
  const web = await browse({
    "/": page(link("/slow.css") + link("/s.css")),
    "/slow.css": () => {},
    "/s.css": css(HIDES_A),
  });
  for (const _ of [1, 2]) expect((await web.open("/")).text).toMatch(/too slow[\s\S]*Shown\nBeta/);
  expect(web.site.requests.filter(({ url }) => url === "/slow.css")).toHaveLength(1);
}, 20_000);

test("cookies go only to the page's own origin, and a sheet sets none", async () => {
  const other = await testServer(css(""));
  const web = await browse({
    "/": (_, response) => {
      response.setHeader("set-cookie", "a=1");
      return page(link("/s.css") + link(`${other.origin}/s.css`));
    },
    "/s.css": css("", { "set-cookie": "b=2" }),
  });
  await web.vault.allow(other.origin);
  await web.open("/");
  await web.open("/next");
  expect(web.site.requests.map(({ headers }) => headers.cookie)).toEqual([undefined, "a=1", "a=1"]);
  expect(other.requests.map(({ headers }) => headers.cookie)).toEqual([undefined]);
});

test.each([
  ["default-src 'none'; style-src 'unsafe-inline'", "Alpha"],
  ["style-src 'self'", "Beta"],
  ["style-src 'nonce-abc' 'unsafe-inline'", "Beta"],
  ["style-src 127.0.0.1:*/css/ 'unsafe-inline'", ""],
  ["style-src *, style-src-elem https:", "Alpha Beta"],
])("under the policy %s", async (policy, shown) => {
  const web = await browse({
    "/": (_, response) => {
      response.setHeader("content-security-policy", policy);
      return page(`${link("/css/s.css", "nonce=abc")}<style>.b{display:none}</style>`);
    },
    "/css/s.css": css(HIDES_A),
  });
  const { text } = await web.open("/");
  expect(text.match(/Alpha|Beta|note:/g)?.join(" ") ?? "").toBe(shown);
  expect(web.site.requests).toHaveLength(shown.includes("Alpha") ? 1 : 2);
});
