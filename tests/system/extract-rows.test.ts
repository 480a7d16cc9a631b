import { readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { hasShared } from "../support/shared-data.ts";
import { tempDir } from "../support/temp.ts";
import { agentAt } from "../web/agent.ts";
import { browse, failureOf } from "../web/browse.ts";

const table = (rows: string[]) =>
  `<table><tr><th>Name<th>Sum${rows.map((row) => `<tr><td>${row.replace(",", "<td>")}`).join("")}</table>`;
const linesOf = ({ text }: { text: string }) =>
  text.split("\n").filter((line) => !/^(?:state=|note:|Name,)/.test(line));
const paged = (html: (page: number) => string) => ({
  "/": ({ url }: { url: string }) => html(Number(url.split("p=")[1] ?? 1)),
});
const next = (page: number) => `<a href="/?p=${page}">Next</a>`;

test.each<[string, (page: number) => string, string[]]>([
  ["links to itself", (p) => table([`a${p},1`]) + next(Math.min(p + 1, 2)), ["a1,1", "a2,1"]],
  ["is served for every later number", (p) => table([`a${Math.min(p, 2)},1`]) + next(p + 1), ["a1,1", "a2,1"]],
  ["links to the first", (p) => table([`a${p},1`]) + next((p % 2) + 1), ["a1,1", "a2,1"]],
  ["has the same rows", (p) => `${table(["a,1", "a,1"])}Page ${p} ${p < 2 ? next(2) : ""}`, Array(4).fill("a,1")],
  ["keeps the earlier rows", (p) => table(["a,1", "b,2"].slice(0, p)) + (p < 2 ? next(2) : ""), ["a,1", "b,2"]],
])("each row comes once when the last page %s", async (_, html, rows) => {
  const web = await browse(paged(html));
  await web.open("/");
  const reply = await web.call("web.extract", { pages: 9 });
  expect(linesOf(reply)).toEqual(rows);
  expect(reply).not.toHaveProperty("cursor");
});

test("a cut by budget or by pages says so, and its cursor gives the rest", async () => {
  const rowsOf = (page: number) => Array.from({ length: 40 }, (_, at) => `name${page}x${at},${at}`);
  const web = await browse(paged((page) => table(rowsOf(page)) + (page < 3 ? next(page + 1) : "")));
  for (const budget of [200, 2000]) {
    await web.open("/");
    let reply: any = await web.call("web.extract", { budget });
    const rows = linesOf(reply);
    while (reply.cursor) {
      expect(reply.text).toContain("note: Not all");
      expect(countTokens(reply.text)).toBeLessThanOrEqual(budget);
      reply = await web.call("web.extract", { cursor: reply.cursor, budget });
      rows.push(...linesOf(reply));
    }
    expect(rows).toEqual([1, 2, 3].flatMap(rowsOf));
  }
});

test("a page that fails leaves the rows so far, and says so", async () => {
  const web = await browse({
    "/": `${table(["a,1"])}<a href="/gone">Next</a>`,
    "/gone": (_, response) => response.writeHead(500, { "content-type": "text/html" }).end("<p>Broken"),
  });
  await web.open("/");
  expect((await web.call("web.extract", { pages: 2 })).text).toMatch(/Not all: "Next" gave HTTP 500.*\nName,Sum\na,1$/);
});

test("a file needs a granted folder before any page is turned, and holds no formula", async () => {
  const web = await browse(paged((page) => (page < 2 ? table(["=A1,-5"]) + next(2) : table(["b,2"]))));
  await web.open("/");
  const request = { pages: 2, file: "out.csv", columns: ["sum", "name"] };
  await failureOf(web.call("web.extract", request));
  expect(web.site.requests).toHaveLength(1);
  const folder = tempDir();
  await web.vault.run("config.set", { key: "files.downloads", value: [folder] });
  expect((await failureOf(web.call("web.extract", { columns: ["age"] }))).message).toContain('"Name", "Sum"');
  expect((await web.call("web.extract", request)).text).toContain("rows=2 pages=2");
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toBe("Sum,Name\n-5,'=A1\n2,b\n");
});

test("a dApp extracts and finds through ctx.web", async () => {
  const web = await browse({ "/": table(["a,1", "b,2"]) });
  const manifest = { id: "sums", name: "Sums", version: "1.0.0", capabilities: ["web"], intents: { "sums.go": {} } };
  const source = `export async function run({ payload: { url } }, ctx) {
    const { found } = await ctx.web.open({ url, find: "B", format: "json" });
    return { found, rows: (await ctx.web.extract({ format: "json" })).rows };
  }`;
  await web.vault.install({ manifest, source }, { grant: true });
  const { result } = await web.vault.run("sums.go", { url: web.site.origin });
  expect(result).toEqual({ found: 1, rows: ["a,1", "b,2"].map((row) => row.split(",")) });
});

describe.skipIf(!hasShared)("Django's users, through MCP", () => {
  test("one is found in 150 tokens, and all 151 are saved in 300", async ({ onTestFinished }) => {
    const app = await startApp("django");
    onTestFinished(() => app.stop());
    const folder = tempDir();
    const agent = await agentAt(app.origin, (vault) =>
      vault.run("config.set", { key: "files.downloads", value: [folder] }),
    );
    await agent.open("/admin/");
    await agent.act([
      { do: "fill", name: "Username", value: "admin" },
      { do: "fill", name: "Password", value: APP_PASSWORD },
      { do: "submit", name: "Log in" },
    ]);
    const found = await agent.open("/admin/auth/user/", { find: "user042" });
    expect(found).toMatch(/found=1\n.*First42/s);
    expect(countTokens(found)).toBeLessThanOrEqual(150);

    const { text } = await agent.call("web_extract", { pages: 5, file: "users.csv" });
    expect(text).toContain("rows=151 pages=2");
    expect(countTokens(text)).toBeLessThanOrEqual(300);
    const [header, ...lines] = readFileSync(join(folder, "users.csv"), "utf8").trimEnd().split("\n");
    expect(header).toBe("Username,Email address,First name,Last name,Staff status");
    const user = (at: number, name = `user${`${at}`.padStart(3, "0")}`) =>
      `${name},${name}@example.test,First${at},Last${at},${at % 10 ? "False" : "True"}`;
    expect(lines).toEqual(["admin,admin@example.test,,,True", ...Array.from({ length: 150 }, (_, at) => user(at))]);
    await agent.audit(APP_PASSWORD);
  });
});

test("a next button that posts waits for approval, and the earlier pages' rows are not lost", async () => {
  const pages = {
    "/": `${table(["a,1"])}<a href="/two">Next</a>`,
    "/two": `${table(["b,2"])}<form method=post action="/three"><button>Next</button></form>`,
    "/three": table(["c,3"]),
  };
  const web = await browse(pages, { submit: false });
  await web.open("/");
  const { code, data } = await failureOf(web.call("web.extract", { pages: 5 }));
  expect([code, web.posts()]).toEqual(["approval_required", []]);
  await web.vault.approve(String(data.id));
  expect(linesOf(await web.call("web.extract", { pages: 5 }))).toEqual(["a,1", "b,2", "c,3"]);
  expect(web.posts()).toHaveLength(1);
});
