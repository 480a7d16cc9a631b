import { expect, it, vi } from "vitest";
import { browserVault } from "../../support/browser-vault.ts";
import { filesOfVault, placesHolding } from "../../support/secret-search.ts";
import { testServer } from "../../support/test-server.ts";

const [PASSWORD, COOKIE, TOKEN] = ["hunter2 & Söhne", "c00k1e5f3a9d27b41e", "t0k3n8c1d5e7f9a2b4c6d"];
const STATE =
  "<script>document.write('theme=' + localStorage.theme + ' script=' + document.cookie.includes('lang=pt'))</script>";

it("gives a page real secrets, and keeps them from other origins, replies and the record", async () => {
  const other = await testServer(() => "");
  const page = `<input type=password aria-label=Password id=pw><button onclick="logIn()">Log in</button><script>
    async function logIn() {
      await fetch("${other.origin}/?p=" + encodeURIComponent(pw.value)).catch(() => {});
      await fetch("${other.origin}/", { method: "POST", body: btoa(unescape(encodeURIComponent(pw.value))) }).catch(() => {});
      const answer = await fetch("/login", { method: "POST", body: JSON.stringify({ word: pw.value }) });
      const { access_token } = await answer.json();
      localStorage.access_token = access_token;
      await fetch("/me", { headers: { authorization: "Bearer " + access_token } });
      document.body.append(["Hello", pw.value, access_token, document.cookie].join(" "));
    }</script>`;
  const site = await testServer(({ url }, response) => {
    if (url !== "/login") return url === "/" ? page : "";
    response.setHeader("set-cookie", `session=${COOKIE}`).setHeader("content-type", "application/json");
    response.end(JSON.stringify({ access_token: TOKEN }));
  });
  const { vault, path, open, act, observe } = await browserVault();
  for (const { origin } of [site, other]) await vault.allow(origin, { submit: true });
  await vault.run("secret.set", { name: "pw", origin: site.origin, value: PASSWORD });
  await open(site.origin);
  const reply = await act({ do: "fill", name: "Password", secret: "pw" }, { do: "click", name: "Log in" });

  await vi.waitFor(async () => expect(await observe()).toContain("Hello"), 15_000);
  expect(other.requests).toEqual([]);
  expect(String(site.requests.find(({ url }) => url === "/login")?.body)).toBe(JSON.stringify({ word: PASSWORD }));
  expect(site.requests.find(({ url }) => url === "/me")?.headers).toMatchObject({
    authorization: `Bearer ${TOKEN}`,
    cookie: `session=${COOKIE}`,
  });
  for (const secret of [PASSWORD, COOKIE, TOKEN])
    expect(placesHolding(secret, [reply, await observe(), ...filesOfVault(path)])).toEqual([]);
  expect(await vault.verify()).toMatchObject({ ok: true });
});

it("shares one login between the engines, and keeps it through a restart", async () => {
  const site = await testServer(({ url }, response) => {
    if (url === "/static") response.setHeader("set-cookie", "sid=1; HttpOnly");
    return url === "/set" ? "<script>document.cookie = 'lang=pt'; localStorage.theme = 'dark'</script>Set" : STATE;
  });
  const cookieAt = (path: string) => site.requests.findLast(({ url }) => url === path)?.headers.cookie;
  const first = await browserVault();
  await first.vault.allow(site.origin);
  await first.open(`${site.origin}/static`, { engine: "static" });
  await first.open(`${site.origin}/set`);
  expect(cookieAt("/set")).toBe("sid=1");
  await first.open(`${site.origin}/again`, { engine: "static" });
  expect(cookieAt("/again")).toBe("sid=1; lang=pt");
  await first.vault.close();

  const second = await browserVault(first.path);
  expect(await second.open(site.origin)).toContain("theme=dark script=true");
  expect(cookieAt("/")).toBe("sid=1; lang=pt");
});

it("takes localStorage from an imported storage state", async () => {
  const site = await testServer(() => STATE);
  const { vault, open } = await browserVault();
  await vault.allow(site.origin);
  const cookies = [{ name: "lang", value: "pt", domain: "127.0.0.1" }];
  const origins = [{ origin: site.origin, localStorage: [{ name: "theme", value: "sepia" }] }];
  await vault.run("secret.importCookies", { state: JSON.stringify({ cookies, origins }) });
  expect(await open(site.origin)).toContain("theme=sepia script=true");
});

it("fetches a script once for many pages", async () => {
  const site = await testServer(({ url }, response) => {
    if (url !== "/app.js") return "<script src=/app.js></script>";
    response.setHeader("content-type", "text/javascript").end("document.write('Ran')");
  });
  const { vault, open } = await browserVault();
  await vault.allow(site.origin);
  for (const path of ["/a", "/b"]) expect(await open(site.origin + path)).toContain("Ran");
  expect(site.requests.filter(({ url }) => url === "/app.js")).toHaveLength(1);
});
