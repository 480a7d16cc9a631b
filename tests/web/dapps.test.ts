import { describe, expect, test } from "vitest";
import { testServer } from "../support/test-server.ts";
import { browse, failureOf, type Reply, redirect } from "./browse.ts";

const PAGES = {
  "/": `<form method="post" action="/login"><label>Password <input type="password" name="pw"></label><button>Log in</button></form>`,
  "/login": redirect("/home"),
  "/home": '<p>Welcome</p><a href="/last">On</a>',
  "/last": "<p>The end",
};
const manifest = { id: "robot", name: "Robot", version: "1.0.0", capabilities: ["web"], intents: { "robot.go": {} } };
/** Opens a page, then sends each batch, and returns the last reply. */
const source = `export async function run({ payload: { url, batches } }, ctx) {
  let reply = await ctx.web.open({ url });
  for (const actions of batches) reply = await ctx.web.act({ actions });
  return reply;
}`;
const logIn = [
  { do: "fill", name: "Password", secret: "site" },
  { do: "submit", name: "Log in" },
];

async function robot(options?: { submit: boolean }) {
  const web = await browse(PAGES, options);
  await web.vault.install({ manifest, source }, { grant: true });
  await web.vault.run("secret.set", { name: "site", origin: web.site.origin, value: "c0rrect-h0rse" });
  const go = (batches: unknown[], url = web.site.origin) => web.vault.run<Reply>("robot.go", { url, batches });
  return { web, go };
}

describe("ctx.web", () => {
  test("needs no state, fills a password by name, and has sessions of its own", async () => {
    const { web, go } = await robot();
    expect((await go([logIn])).result.text).toContain("Welcome");
    expect(web.posts()).toEqual(["pw=c0rrect-h0rse"]);
    expect(web.recorded()).not.toContain("h0rse");
    await expect(web.vault.run("web.observe", {})).rejects.toMatchObject({ code: "no_page" });
  });

  test("refuses a password given as text", async () => {
    const { web, go } = await robot();
    const typed = go([[{ do: "fill", name: "Password", value: "guess" }, logIn[1]]]);
    await expect(typed).rejects.toMatchObject({ code: "secret_required" });
    await expect(go([], web.site.origin.replace("//", "//ada:guess@"))).rejects.toMatchObject({
      code: "secret_required",
    });
    expect(web.site.requests).toHaveLength(1);
  });

  test("keeps a confined dApp to its origins, through a redirect too", async () => {
    const other = await testServer(() => "<p>Elsewhere");
    const web = await browse({ ...PAGES, "/away": redirect(other.origin) });
    await web.vault.allow(other.origin);
    await web.vault.install({ manifest, source }, { grant: true, origins: [web.site.origin] });
    const go = (url: string) => web.vault.run<Reply>("robot.go", { url, batches: [] });
    expect((await go(`${web.site.origin}/last`)).result.text).toContain("The end");
    for (const url of [other.origin, `${web.site.origin}/away`])
      await expect(go(url)).rejects.toMatchObject({ code: "destination_denied", data: { reason: "confined" } });
    expect(other.requests).toEqual([]);
  });

  test("goes on from an approved submission after a restart, repeating nothing", async () => {
    const { web, go } = await robot({ submit: false });
    const id = String((await failureOf(go([logIn, [{ do: "follow", name: "On" }]]))).data.id);
    await web.restart();
    await web.vault.approve(id);
    expect(((await web.vault.resume(id)).result as Reply).text).toContain("The end");
    expect(web.site.requests.map(({ url }) => url)).toEqual(["/", "/login", "/home", "/last"]);
  });
});
