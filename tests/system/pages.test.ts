import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { cliOn } from "../support/cli.ts";
import { mcpOn } from "../support/mcp.ts";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { hasShared, SAVED_PAGE_POLICY, sharedPath } from "../support/shared-data.ts";
import { testServer } from "../support/test-server.ts";

test.skipIf(!hasShared)(
  "the official MCP client opens every saved page and logs in to Django, and it all verifies",
  async () => {
    const cli = cliOn();
    const names = readdirSync(sharedPath("data/pages"));
    const saved = await testServer(({ url }, response) => {
      response.setHeader("content-security-policy", SAVED_PAGE_POLICY);
      response.setHeader("content-type", "text/html; charset=utf-8").end(readFileSync(sharedPath("data/pages", url)));
    });
    const django = await startApp("django");
    onTestFinished(django.stop);
    await cli.run("allow", saved.origin);
    await cli.run("allow", django.origin, "--submit");
    await cli.run("secret", "set", "admin", "--origin", django.origin, { input: `${APP_PASSWORD}\n` });

    const mcp = await mcpOn(cli.vault);
    expect(names).toHaveLength(80);
    for (const name of names) {
      const { text, isError } = await mcp.call("web_open", { url: `${saved.origin}/${name}` });
      expect({ name, isError, lines: text.split("\n") }).toMatchObject({
        isError: false,
        lines: expect.toSatisfy(([first, second]) => /state=\w+/.test(first) && second !== undefined),
      });
    }

    const { state } = await mcp.call("web_open", { url: `${django.origin}/admin/` });
    const actions = [
      { do: "fill", name: "Username", value: "admin" },
      { do: "fill", name: "Password", secret: "admin" },
      { do: "submit", name: "Log in" },
    ];
    expect((await mcp.call("web_act", { state, actions })).text).toContain("Site administration");

    await Promise.all([saved.stop(), django.stop(), cli.stop()]);
    const { status, data } = await cli.json("verify");
    expect([status, data.levels.rederivation]).toEqual([0, { passed: 82, failed: 0, unchecked: {} }]);
  },
);
