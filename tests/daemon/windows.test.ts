import { expect, test } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { cliOn } from "../support/cli.ts";
import { mcpOn } from "../support/mcp.ts";
import { testServer } from "../support/test-server.ts";

test("two windows of one client have a tab each, and share logins, named sessions and approvals", async () => {
  const cli = cliOn();
  const site = await testServer(({ method, url, headers }, response) => {
    if (url === "/one") response.setHeader("set-cookie", "theme=dark");
    const filler = Array.from({ length: 60 }, (_, i) => `<p>Paragraph ${i}</p>`).join("");
    return `<h1>${method} ${url} ${headers.cookie ?? ""}</h1><form method="post"><button>Save</button></form>${filler}`;
  });
  await cli.run("allow", site.origin);
  const [one, two] = await Promise.all([mcpOn(cli.vault), mcpOn(cli.vault)]);

  const first = await one.call("web_open", { url: `${site.origin}/one`, budget: 120 });
  expect((await two.call("web_observe")).text).toMatch(/^no_page/);
  expect((await cli.json("web", "observe", "--agent", "test-agent")).error.code).toBe("no_page");
  expect((await two.call("web_open", { url: `${site.origin}/two` })).text).toContain("GET /two theme=dark");
  expect((await one.call("web_observe")).text).toContain("GET /one");
  expect((await two.call("web_observe", { cursor: first.cursor })).text).toMatch(/^cursor_stale/);
  const ref = /\[(e\d+):button/.exec(first.text)![1];
  expect((await two.call("web_act", { state: "latest", actions: [{ do: "click", ref }] })).text).toMatch(
    /^foreign_ref/,
  );

  await one.call("web_open", { url: `${site.origin}/shared`, session: "research" });
  expect((await two.call("web_observe", { session: "research" })).text).toContain("GET /shared");

  const save = { state: first.state, actions: [{ do: "click", name: "Save" }] };
  const id = /counterfoil approve (\w+)/.exec((await one.call("web_act", save)).text)![1]!;
  await one.close();
  await cli.stop();
  const vault = await openVault({ path: cli.vault });
  await vault.approve(id);
  await vault.close();
  expect((await two.call("web_act", save)).text).toContain("POST /one");
  expect(site.requests.filter(({ method }) => method === "POST")).toHaveLength(1);

  expect((await two.call("web_open", { url: `${site.origin}/later` })).text).toContain("GET /later theme=dark");
  expect((await cli.json("web", "observe", "--agent", "test-agent")).error.code).toBe("no_page");
  const { ok, levels } = (await cli.json("verify")).data;
  expect([ok, levels.rederivation.unchecked]).toEqual([true, {}]);
});
