import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { browserVault, errorOf } from "../../support/browser-vault.ts";
import { filesOfVault } from "../../support/secret-search.ts";
import { tempDir } from "../../support/temp.ts";
import { testServer } from "../../support/test-server.ts";

const POST = `<script>
  const post = (url, body) => fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body })
    .then((answer) => answer.text()).then((text) => (out.textContent = text), () => (out.textContent = "failed"))
</script><p id=out>nothing yet</p>`;
const SAVE = `${POST}<button onclick='post("/save", JSON.stringify({ title: "Milk" }))'>Save</button>`;
const click = (name: string) => ({ do: "click", name });

async function app(page: string, allowance = {}) {
  const site = await testServer(({ method, url }) => (method === "GET" ? page : `<p>answer to ${url}</p>`));
  const browser = await browserVault();
  await browser.vault.allow(site.origin, allowance);
  await browser.open(site.origin);
  const posts = () => site.requests.filter(({ method }) => method === "POST").map(({ url, body }) => `${url} ${body}`);
  return { ...browser, site, posts };
}

it("holds a script's change with its exact body, and sends it once when approved", async () => {
  const { vault, path, act, observe, posts } = await app(SAVE);
  const { code, data } = await errorOf(act(click("Save")));
  expect(code).toBe("approval_required");
  expect(await observe()).toContain("nothing yet");
  expect(posts()).toEqual([]);
  expect(filesOfVault(path).some((file) => file.includes('{\\"title\\":\\"Milk\\"}'))).toBe(true);

  await vault.approve(data.id);
  expect((await vault.resume<any>(data.id)).result.text).toContain("answer to /save");
  await vault.resume(data.id);
  expect(posts()).toEqual(['/save {"title":"Milk"}']);
  expect(await vault.verify()).toMatchObject({ ok: true });
});

it("releases a held form by a repeat of the call", async () => {
  const { vault, act, posts } = await app("<form method=post action=/order><input name=n value=2><button>Buy</button>");
  const { data } = await errorOf(act(click("Buy")));
  await vault.approve(data.id);
  expect(await act(click("Buy"))).toContain("answer to /order");
  expect(posts()).toEqual(["/order n=2"]);
});

it("lets an approval lapse once its page has gone", async () => {
  const { vault, site, open, act, posts } = await app(SAVE);
  const { data } = await errorOf(act(click("Save")));
  await open(`${site.origin}/other`);
  await vault.approve(data.id);
  await expect(vault.resume(data.id)).rejects.toMatchObject({ code: "approval_stale" });
  expect(posts()).toEqual([]);
});

it("sends a GraphQL query freely, and asks about a mutation", async () => {
  const button = (name: string, query: string) =>
    `<button onclick='post("/graphql", JSON.stringify({ query: "${query}" }))'>${name}</button>`;
  const { act, posts } = await app(POST + button("List", "{ items { id } }") + button("Wipe", "mutation { wipe }"));
  expect(await act(click("List"))).toContain("answer to /graphql");
  expect((await errorOf(act(click("Wipe")))).code).toBe("approval_required");
  expect(posts()).toHaveLength(1);
});

it("is not blocked by a page that polls by POST, and asks when the agent waits in vain", async () => {
  const poll =
    'const beat = () => fetch("/beat", { method: "POST", body: Date.now() }); beat(); setInterval(beat, 450)';
  const { act, posts } = await app(`<script>${poll}</script><button onclick="this.textContent += '!'">Go</button>`);
  for (const name of ["Go", "Go!", "Go!!"]) expect(await act(click(name))).toContain(`${name}!`);
  expect((await errorOf(act({ do: "expect", text: "Synced" }))).code).toBe("approval_required");
  expect(posts()).toEqual([]);
});

it("sends a late save within the next step, and tells of it", async () => {
  const page = `${POST}<button onclick='setTimeout(() => post("/late", "{}"), 1500)'>Save</button>`;
  const { act, observe, posts } = await app(page, { submit: true });
  const replies = [await act(click("Save"))];
  await vi.waitFor(async () => expect(replies.push(await observe()) && posts()).toEqual(["/late {}"]), 15_000);
  expect(replies.join()).toMatch(/POST \S+\/late/);
});

it("does not let the browser repeat a change whose connection broke", async () => {
  const site = await testServer(({ method }, response) => (method === "GET" ? SAVE : void response.destroy()));
  const { vault, open, act } = await browserVault();
  await vault.allow(site.origin, { submit: true });
  await open(site.origin);
  expect(await errorOf(act(click("Save")))).toMatchObject({ code: "network_error" });
  expect(site.requests.filter(({ method }) => method === "POST")).toHaveLength(1);
});

it("saves a download in the granted folder", async () => {
  const site = await testServer(({ url }) => (url === "/" ? "<a href=/report>Report</a>" : "a,b"));
  const { vault, open, act } = await browserVault();
  const folder = tempDir();
  await vault.run("config.set", { key: "files.downloads", value: folder });
  await vault.allow(site.origin);
  await open(site.origin);
  expect(await act({ do: "download", name: "Report", file: "r.csv" })).toContain("saved 3 bytes");
  expect(readFileSync(join(folder, "r.csv"), "utf8")).toBe("a,b");
});
