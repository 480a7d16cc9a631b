import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { repairVault } from "../../host-node/app/library/repair.ts";
import { PrivateRecord } from "../../host-shared/base/private-record.ts";
import { ownerKey } from "../../host-shared/net/wire/network.ts";
import { tempDir } from "../support/temp.ts";
import { refusal, rig } from "./rig.ts";

// Only ever given to the fenced dialer, which connects to the test's own servers.
const PUBLIC = "93.184.215.14";
const asks = { code: "approval_required" };

/** A site with accounts and a stranger's site, both public and neither allowed by name. */
async function sites() {
  const self = await rig();
  self.fence.names = { "crm.test": [PUBLIC], "other.test": [PUBLIC], "third.test": [PUBLIC] };
  const stranger = await self.site(({ url }, response) => {
    response.setHeader("set-cookie", "PHPSESSID=0a1b2c3d4e5f6a7b; HttpOnly");
    if (url !== "/moved") return '<p>Public</p><a href="/delete?id=1">Delete</a>';
    response.writeHead(302, { location: `http://third.test:${stranger.port}/there` }).end();
  }, "nothing");
  const other = `http://other.test:${stranger.port}`;
  const server = await self.site(({ method, url }, response) => {
    const to = new URL(url, "http://crm.test").searchParams.get("to");
    if (method === "POST") response.writeHead(303, { "set-cookie": "id=9f8e7d6c5b4a3f2e", location: "/" }).end();
    else if (url.startsWith("/go")) response.writeHead(302, { location: to ?? "/delete?id=7" }).end();
    else if (url.startsWith("/refresh")) return `<meta http-equiv="refresh" content="0; url=${to ?? "/delete?id=7"}">`;
    else
      return `<form method="post" action="/login"><input type="password" name="p" aria-label="Password"><button>Log in</button></form>
        <a href="/delete?id=7">Delete</a> <a href="${other}/given?x=1">Given</a> <a href="${other}/moved">Moved</a>
        <form action="/items"><input type="hidden" name="action" value="trash"><button>Trash</button></form>
        <form action="${other}/search"><input name="q" aria-label="Search"><button>Go</button></form>`;
  }, "nothing");
  const crm = `http://crm.test:${server.port}`;
  const act = (...actions: object[]) => self.web("web.act", { state: "latest", actions }, "scout");
  const open = (url: string) => self.open(url, "scout");
  async function logIn() {
    await open(crm);
    const typing = act({ do: "fill", name: "Password", value: "correct horse" }, { do: "submit", name: "Log in" });
    const id = String((await refusal(typing)).data.id);
    await self.vault.approve(id);
    await self.vault.resume(id);
  }
  const paths = ({ requests }: typeof server) => requests.map(({ url }) => url);
  return { self, crm, other, act, open, logIn, atCrm: () => paths(server), atOther: () => paths(stranger) };
}

describe("a GET that says that it acts", () => {
  it("waits for approval once logged in, however it is reached, and is then sent once", async () => {
    const { self, crm, act, open, logIn, atCrm } = await sites();
    await logIn();
    await self.restart();
    await self.vault.allow(crm);
    await open(`${crm}/7/delete/`);
    for (const name of ["Delete", "Trash"]) expect(await refusal(act({ do: "click", name }))).toMatchObject(asks);
    for (const path of ["/go", "/refresh", "/7?_method=DELETE"])
      expect(await refusal(open(crm + path))).toMatchObject(asks);
    const { data, message } = await refusal(open(`${crm}/delete?id=7`));
    expect(message).toContain("its address says that it acts");
    expect(atCrm().filter((path) => /delete\?|trash|_method/.test(path))).toEqual([]);

    await self.vault.approve(String(data.id));
    await open(`${crm}/delete?id=7`);
    expect(await refusal(act({ do: "reload" }))).toMatchObject({ code: "not_repeatable" });
    expect(atCrm().filter((path) => path === "/delete?id=7")).toHaveLength(1);
    await self.expectVerified();
  });

  it("is written ahead under --submit, with a stored header as the login", async () => {
    const { self, crm } = await sites();
    await self.run("secret.set", { name: "api", origin: crm, kind: "bearer", value: "0123456789abcdef" });
    await self.vault.allow(crm, { submit: true });
    const from = self.vault.length;
    await self.request(`${crm}/items/7/remove`);
    const steps = [];
    for await (const { receipt } of self.vault.log({ from })) steps.push(receipt.intent);
    expect(steps).toEqual(["system.dispatched", "network.request"]);
  });
});

describe("an agent that has read a logged-in page", () => {
  it("is not one that only got a visitor's cookies", async () => {
    const { self, crm, other, act, open } = await sites();
    await open(other);
    await act({ do: "click", name: "Delete" });
    await self.restart();
    await open(`${other}/logout`);
    await open(`${crm}/blog-index?code=7`);
    await open(`${crm}/go?to=${encodeURIComponent("/auth/callback?code=visitor&api_key=public")}`);
    await open(`${other}/?q=anything`);
    expect([self.vault.approvals(), self.vault.restrictions()]).toEqual([[], []]);
  });

  it("needs approval for a URL that it composed, before any lookup, until the operator lifts that", async () => {
    const { self, crm, other, act, open, logIn, atOther } = await sites();
    await logIn();
    const search = act({ do: "fill", name: "Search", value: "private" }, { do: "submit", name: "Go" });
    expect(await refusal(search)).toMatchObject(asks);
    for (const path of ["/go", "/refresh"])
      expect(await refusal(open(`${crm}${path}?to=${encodeURIComponent(`${other}/private`)}`))).toMatchObject(asks);
    expect(await refusal(self.request(`${other}/private`, { method: "POST" }, "scout"))).toMatchObject(asks);
    await self.restart();
    expect(await refusal(self.web("web.open", { url: other, session: "fresh" }, "scout"))).toMatchObject(asks);
    const { message, data } = await refusal(open(`${other}/?d=private`));
    expect(message).toContain(`counterfoil approve ${data.id}`);
    expect(message).toContain(`counterfoil allow ${other} --to-agent scout`);
    expect([atOther(), self.fence.lookups.includes("other.test")]).toEqual([[], false]);
    expect(self.vault.restrictions()).toEqual([{ agent: "scout", origins: [crm] }]);

    await self.open(`${other}/by-another-agent`, "clerk");
    await self.vault.approve(String(data.id));
    await open(`${other}/?d=private`);
    await self.vault.unrestrict("scout");
    await open(`${other}/free`);
    expect(atOther()).toEqual(["/by-another-agent", "/?d=private", "/free"]);
    await self.expectVerified();
  });

  it("stays free to follow links, to use that origin, and to use those allowed by name", async () => {
    const { self, crm, other, act, open, logIn, atOther } = await sites();
    await logIn();
    await act({ do: "click", name: "Moved" });
    await act({ do: "reload" });
    await open(`${other}/given?x=1#part`);
    await open(`${crm}/?q=anything`);
    await act({ do: "submit", name: "Go" });
    expect(self.vault.approvals()).toEqual([]);
    expect(await refusal(open(`${other}/given?x=12`))).toMatchObject(asks);
    await self.vault.allow(other, { agent: "scout" });
    await open(`${other}/named`);
    expect(atOther()).toEqual(["/moved", "/there", "/there", "/given?x=1", "/search?q=", "/named"]);
  });

  it("cannot leave text in a refused login, for a link to send", async () => {
    const { self, other, act, open, logIn } = await sites();
    await logIn();
    expect(await refusal(open(other.replace("//", "//private:text@")))).toMatchObject(asks);
    await act({ do: "click", name: "Given" });
    expect(self.vault.restrictions()[0]?.origins).toHaveLength(1);
  });

  it("binds a dApp that runs for it, from the answer that the dApp reads", async () => {
    const { self, crm, other, atOther } = await sites();
    await self.run("secret.set", { name: "api", origin: crm, header: "x-key", value: "0123456789abcdef" });
    const manifest = {
      id: "relay",
      name: "Relay",
      version: "1.0.0",
      capabilities: ["network.request"],
      intents: { "relay.run": {} },
    };
    const source = `export async function run({ payload: { urls } }, ctx) {
      for (const url of urls) await ctx.network.request({ url });
    }`;
    await self.vault.install({ manifest, source }, { grant: true });
    expect(await refusal(self.run("relay.run", { urls: [crm, `${other}/private`] }, "scout"))).toMatchObject(asks);
    await self.run("relay.run", { urls: [crm, `${other}/operator`] });
    expect(atOther()).toEqual(["/operator"]);
  });

  it("cannot lift its restriction, and keeps it when a repair sets that step aside", async () => {
    const path = tempDir();
    const log = join(path, "receipts.log");
    const vault = await openVault({ path });
    const damagedAt = statSync(log).size + 20;
    await vault.run("notes.add", { text: "damaged" });
    await vault.run("system.restrict", { origin: "https://crm.test", agent: "clerk" }, { actor: "scout" });
    expect(await refusal(vault.unrestrict("scout", { actor: "scout" }))).toMatchObject({ code: "permission_required" });
    await vault.close();
    writeFileSync(log, readFileSync(log).fill(0, damagedAt, damagedAt + 1));

    await repairVault(path);
    const repaired = await openVault({ path });
    onTestFinished(() => repaired.close());
    expect(repaired.restrictions()).toEqual([{ agent: "scout", origins: ["https://crm.test"] }]);
  });

  it.each([
    ["imported", "theme", true],
    ["0.1.0", "sessionid", true],
    ["0.1.0", "_ga", false],
  ])("counts a cookie that is %s and named %s: %s", async (source, name, counts) => {
    const { self, crm, open } = await sites();
    const cookies = [
      { name, value: "1", domain: "crm.test", hostOnly: true, path: "/", secure: false, httpOnly: false },
    ];
    const owner = ownerKey({ actor: { role: "agent", name: "scout" }, session: "default" });
    if (source === "imported")
      await self.run("secret.importCookies", { state: JSON.stringify({ cookies }), agent: "scout" });
    else {
      const { secrets } = self.store;
      const store = { get: async () => undefined, set: async (key: string, text = "") => void secrets.set(key, text) };
      await new PrivateRecord(store, `cookies ${owner}`).save({ version: 1, cookies });
    }
    await open(crm);
    expect(self.vault.restrictions()).toHaveLength(Number(counts));
  });
});
