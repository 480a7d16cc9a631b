import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openVault } from "../../host-node/entries/index.ts";
import { DJANGO_TASK, NEW_PASSWORD, runDjangoBatch, runDjangoTask } from "../support/django-task.ts";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { hasShared } from "../support/shared-data.ts";
import { tempDir } from "../support/temp.ts";
import { agentAt } from "../web/agent.ts";

describe.skipIf(!hasShared)("Django's admin", () => {
  let app: Awaited<ReturnType<typeof startApp>>;
  beforeAll(async () => {
    app = await startApp("django");
  });
  afterAll(() => app.stop());

  /** Asks Django's own database. */
  function query(sql: string): unknown[][] {
    const script =
      "import json, sqlite3, sys; print(json.dumps(sqlite3.connect('db.sqlite3').execute(sys.argv[1]).fetchall()))";
    return JSON.parse(execFileSync("python3", ["-c", script, sql], { cwd: app.dir }).toString());
  }
  const tokensOf = (replies: string[]) => replies.reduce((sum, reply) => sum + countTokens(reply), 0);

  test("the task takes 12 calls, and at a budget of 210 each reply shows what is needed next", async () => {
    const agent = await agentAt(app.origin);
    const replies = await runDjangoTask(agent.call, app.origin, 210);
    expect(replies).toHaveLength(12);
    for (const [index, reply] of replies.entries()) {
      for (const needed of DJANGO_TASK[index]!.shows) expect.soft(reply).toContain(needed);
      expect.soft(countTokens(reply), reply).toBeLessThanOrEqual(210 * 1.05);
    }
    expect(tokensOf(replies)).toBeLessThanOrEqual(5150 / 2);
    expect(query("select change_message from django_admin_log where object_repr = 'carol' order by id").flat()).toEqual(
      [
        expect.stringContaining("added"),
        expect.stringContaining('["Staff status"]'),
        expect.stringContaining('["Email address"]'),
        "",
      ],
    );
    await agent.audit(APP_PASSWORD, NEW_PASSWORD);
  });

  test("with the labels known the task is one call after opening, in 500 tokens", async () => {
    const agent = await agentAt(app.origin);
    const replies = await runDjangoBatch(agent.call, app.origin);
    expect(replies[1]).toMatch(/was added.*was changed.*was changed.*was deleted/s);
    expect(tokensOf(replies), replies.join("\n")).toBeLessThanOrEqual(500);
    await agent.audit(APP_PASSWORD, NEW_PASSWORD);
  });

  test("with no goal and the default budget the task costs under 14,500 tokens", async () => {
    const agent = await agentAt(app.origin);
    expect(tokensOf(await runDjangoTask(agent.call, app.origin))).toBeLessThan(14_500);
    await agent.audit(APP_PASSWORD, NEW_PASSWORD);
  });

  test("a form that Django rejects with status 200 says why, and rows are picked by their text", async () => {
    const agent = await agentAt(app.origin);
    await agent.open("/admin/auth/user/");
    const logIn = (value: string) =>
      [
        { do: "fill", name: "Username", value: "admin" },
        { do: "fill", name: "Password", value },
        { do: "press", name: "Password", key: "Enter" },
      ] as const;
    expect(await agent.act([...logIn("not-the-password")], { budget: 150 })).toContain(
      "Please enter the correct username",
    );
    await agent.act([...logIn(APP_PASSWORD)], { budget: 150 });
    await agent.act([
      { do: "check", in: "user003" },
      { do: "check", in: "user007" },
      { do: "select", name: "Action", options: ["Delete selected users"] },
      { do: "submit", name: "Go" },
    ]);
    expect(await agent.act([{ do: "submit", name: "Yes, I'm sure" }])).toContain("Successfully deleted 2 users");
    expect(
      query("select username from auth_user where username between 'user002' and 'user008'").flat().sort(),
    ).toEqual(["002", "004", "005", "006", "008"].map((number) => `user${number}`));
    await agent.audit(APP_PASSWORD, "not-the-password");
  });

  test("the manual's procedure runs as one intent, logging in only once", async () => {
    const read = (name: string) =>
      readFileSync(join(import.meta.dirname, "../../docs/examples/web-procedure", name), "utf8");
    const vault = await openVault({ path: tempDir() });
    await vault.allow(app.origin, { submit: true });
    await vault.run("secret.set", { name: "django", origin: app.origin, value: APP_PASSWORD });
    await vault.install({ manifest: JSON.parse(read("manifest.json")), source: read("index.js") }, { grant: true });
    const first = await vault.run("staff.promote", { site: app.origin, user: "user011" });
    const second = await vault.run("staff.promote", { site: app.origin, user: "user012" });
    expect(second.result).toEqual({ message: expect.stringMatching(/user012.* was changed successfully/) });
    expect([first, second].map(({ entry }) => entry.input.effects.length)).toEqual([4, 3]);
    expect(query("select is_staff from auth_user where username in ('user011', 'user012')")).toEqual([[1], [1]]);
    expect((await vault.verify()).levels.rederivation).toEqual({ passed: 7, failed: 0, unchecked: {} });
    await vault.close();
  });
});
