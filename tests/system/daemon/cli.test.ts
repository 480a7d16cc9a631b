import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { loadTools } from "../../../host-node/app/catalog/index.ts";
import type { DApp } from "../../../host-shared/base/values/manifest.ts";
import { CLI, cliOn, daemonClient, runCli } from "../../support/cli.ts";
import { dappOf } from "../../support/stub-service.ts";
import { tally } from "../../support/tally.ts";
import { tempDir } from "../../support/temp.ts";
import { testServer } from "../../support/test-server.ts";

const servedTools = await loadTools();

const CONTROLS = /(?!\n)[\p{Cc}\u202e]/u;

function folderOf({ manifest, source }: DApp, dir = tempDir()): string {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, "manifest.json"), JSON.stringify(manifest));
  writeFileSync(join(dir, "index.js"), source);
  return dir;
}

test("wrong usage exits with 2 and an envelope, and makes no vault", async () => {
  const cli = cliOn();
  const wrong = [
    [],
    ["nope"],
    ["web"],
    ["web", "open"],
    ["web", "open", "x", "--budget", "lots"],
    ["show", "1", "a", "b"],
    ["log", "--format", "xml"],
    ["intents", "--agent", ""],
  ];
  for (const reply of await Promise.all(wrong.map((args) => cli.json(...args)))) {
    expect(reply).toMatchObject({ status: 2, ok: false, error: { code: "usage", retryable: false } });
  }
  expect(await cli.run("verfy")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("Did you mean verify?"),
  });
  expect((await cli.run("help", "nope")).stderr).toContain("There is no command nope.");
  expect((await cli.run("daemon", "stpo")).stderr).toContain("Did you mean stop?");
  expect(await cli.run("web", "open", "--help")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Examples:"),
  });
  expect(existsSync(cli.vault)).toBe(false);
});

test("global flags go on either side, and --vault comes before COUNTERFOIL_VAULT", async () => {
  const { vault } = cliOn();
  const env = { COUNTERFOIL_VAULT: vault };
  const after = await runCli(["allow", "example.org", "--json", "--agent", "a"], { env });
  expect(JSON.parse(after.stdout)).toMatchObject({ error: { code: "permission_required" }, receipt: {} });
  expect(after.status).toBe(1);
  const flagged = await runCli(["--json", "daemon", "--vault", join(vault, "other"), "status"], { env });
  expect(JSON.parse(flagged.stdout).data).toEqual({ running: false });
});

test("an agent is refused everything that is the operator's, and nothing changes", async () => {
  const cli = cliOn();
  const client = daemonClient(cli.vault, { agent: { name: "a", pack: "admin" } });
  const inputs: Record<string, object> = {
    "origin.allow": { origin: "example.org" },
    "origin.disallow": { origin: "example.org" },
    "capability.grant": { toAgent: "a" },
    "capability.revoke": { dapp: "notes" },
    "dapp.install": tally,
    "dapp.uninstall": { dappId: "notes" },
    "restriction.lift": { name: "a" },
    "permit.set": { target: "files", decision: "allow" },
    "approval.lifetime": { duration: "4d" },
    "server.add": { name: "files", url: "http://127.0.0.1:9/mcp" },
    "server.pin": { name: "files" },
    "server.remove": { name: "files" },
  };
  for (const { id } of servedTools.filter(({ role }) => role === "operator")) {
    expect([id, await client.call({ entry: id, input: inputs[id] as never })]).toMatchObject([
      id,
      { error: { code: "permission_required" } },
    ]);
  }
  const aroundTheDaemon = [
    ["log", cli.vault],
    ["show", "0", join(cli.vault, "receipts.log")],
  ];
  for (const args of [["approve", "a1"], ["repair"], ["daemon", "stop"], ["import", "x"], ...aroundTheDaemon]) {
    expect(await cli.json(...args, "--agent", "a")).toMatchObject({
      status: 1,
      error: { code: "permission_required" },
    });
  }
  expect((await cli.json("log", "--actor", "a", "--changes-only")).data).toEqual([]);
  const handed = join(tempDir(), "handed.cfx");
  await cli.run("export", handed);
  expect(await cli.json("show", "0", handed, "--agent", "a")).toMatchObject({ status: 0 });
});

test("typed JSON reaches the kernel as it was typed", async () => {
  const cli = cliOn();
  await cli.run("install", folderOf(dappOf("echo", "return payload;", [])));
  const run = (typed: string) => cli.json("run", "echo.run", typed);
  for (const typed of ['{"a":1,"a":2}', '{"a":9007199254740993}', '{"a":1.0000000000000000001}']) {
    expect(await run(typed)).toMatchObject({ status: 1, error: { code: "invalid_json" } });
  }
  expect(await run("{a:1}")).toMatchObject({ status: 2, error: { code: "invalid_json" } });
  expect(JSON.stringify((await run('{"__proto__":{"x":1}}')).data)).toBe('{"__proto__":{"x":1}}');
  expect((await run("null")).data).toBeNull();
  const long = "é".repeat(700_000);
  expect((await cli.json("run", "echo.run", "-", { input: `\ufeff"${long}"\r\n` })).data).toBe(long);
});

test("a dApp's author gets its console and its stack, and the commands in a refusal work", async () => {
  const cli = cliOn();
  const body =
    'console.log("at \\x1b[2J", payload.n); await ctx.storage.read("k"); if (payload.n) throw new Error("no\\x07"); return 1;';
  const cwd = tempDir();
  folderOf(dappOf("noisy", body, ["storage.read"]), join(cwd, "noisy"));
  expect((await cli.run("install", "noisy", { cwd })).stdout).toContain("counterfoil grant noisy");
  const { message } = (await cli.json("run", "noisy.run")).error;
  expect(await cli.json(...message.split("counterfoil ")[1].split(" "))).toMatchObject({
    data: { granted: ["storage.read"] },
  });

  expect(await cli.run("run", "noisy.run", '{"n":0}')).toEqual({
    status: 0,
    stdout: "1\n",
    stderr: "console: at \\u001b[2J 0\n",
  });
  const { stderr } = await cli.run("run", "noisy.run", '{"n":1}');
  expect(stderr).toMatch(/console: at .*\n.*no\\u0007\n.*at run/s);
  expect(stderr).not.toMatch(CONTROLS);
  expect((await cli.json("grant", "--to-agent", "scout", "evidence")).data).toEqual({
    agent: "scout",
    granted: ["evidence"],
  });
});

test("short forms work a page by hand, and nothing in it reaches the terminal as a control", async () => {
  const cli = cliOn();
  const hostile = "\x1b]0;owned\x07 \x9b2J \u202e\r";
  const site = await testServer(({ url }) =>
    url === "/"
      ? `<title>${hostile}</title><form action=/find><label>City <input name=q></label><label>Size <select name=s><option>S<option>L</select></label><button>Go</button></form>`
      : `<h1>Found ${hostile}</h1>`,
  );
  await cli.run("allow", site.origin);
  const outputs = [await cli.run("web", "open", site.origin)];
  const ref = /\b(e\d+)\b.*Go|Go.*\b(e\d+)\b/.exec(outputs[0]!.stdout)!.slice(1).find(Boolean)!;
  for (const args of [
    ["web", "fill", "City", "-5"],
    ["web", "select", "Size", "L"],
    ["web", "click", ref],
    ["web", "observe", "--json"],
    ["log"],
  ]) {
    outputs.push(await cli.run(...args));
  }
  expect(site.requests.at(-1)!.url).toBe("/find?q=-5&s=L");
  expect(outputs[3]!.stdout).toContain("Found");
  for (const { status, stdout, stderr } of outputs)
    expect([status, CONTROLS.test(stdout + stderr)]).toEqual([0, false]);
});

test("allow is narrowed by path, agent and duration, and its repeat is the first outcome", async () => {
  const cli = cliOn();
  const site = await testServer(() => "<h1>In</h1>");
  const args = [
    "allow",
    site.origin,
    "--path",
    "/docs",
    "--to-agent",
    "scout",
    "--for",
    "1.5h",
    "--idempotency-key",
    "k",
  ];
  const first = await cli.json(...args);
  expect(Math.round((first.data.expires - Date.now()) / 600_000)).toBe(9);
  expect(await cli.json(...args)).toEqual(first);
  const code = async (path: string, agent: string) =>
    (await cli.json("web", "open", site.origin + path, "--agent", agent)).error?.code;
  expect(await Promise.all([code("/docs/a", "scout"), code("/admin", "scout"), code("/docs/a", "other")])).toEqual([
    undefined,
    "destination_denied",
    "destination_denied",
  ]);
  expect((await cli.json("allowances", "--agent", "other")).data.allowances).toEqual([]);
  expect(await cli.json("allow", site.origin, "--for", "soon")).toMatchObject({ status: 2 });
});

test("an auditor works from files where they stand, with no vault and no daemon", async () => {
  const cli = cliOn();
  const cwd = tempDir();
  await cli.run("install", folderOf(tally), "--grant");
  const step = (await cli.json("run", "tally.add", '{"key":"=1+1","by":2}', "--agent", "=scout")).receipt.sequence;
  writeFileSync(join(cwd, "note"), (await cli.run("checkpoint")).stdout);
  const made = [
    ["export", "all.cfx"],
    ["export", "part.cfx", "--from", `${step}`],
    ["prove", `${step}`, "one.cfx"],
  ];
  for (const args of made) expect(await cli.json(...args, { cwd })).toMatchObject({ status: 0 });
  expect((await cli.json("replay", `${step}`)).data.ok).toBe(true);
  expect((await cli.json("log", "--agent", "=scout")).data).toMatchObject([{ step }]);

  const auditor = cliOn();
  for (const file of ["all.cfx", "part.cfx", "one.cfx"]) {
    expect(await auditor.json("verify", file, "--checkpoint", "note", { cwd })).toMatchObject({
      status: 0,
      data: { ok: true },
    });
  }
  expect(await auditor.json("verify", "all.cfx", "--key", "11".repeat(32), { cwd })).toMatchObject({
    status: 1,
    ok: false,
  });
  const csv = await auditor.run("log", "all.cfx", "--actor", "=scout", "--since", "1h", "--format", "csv", { cwd });
  expect(csv.stdout).toContain(`"'=scout"`);
  expect((await auditor.json("show", `${step}`, "part.cfx", { cwd })).data.outcome.result).toEqual({ total: 2 });
  expect(await auditor.json("verify")).toMatchObject({ status: 1, error: { code: "not_found" } });
  expect(existsSync(auditor.vault)).toBe(false);

  expect(await auditor.json("import", "all.cfx", { cwd })).toMatchObject({ status: 0 });
  expect(await auditor.json("run", "tally.add")).toMatchObject({ error: { code: "read_only" } });
  expect(await auditor.json("import", "all.cfx", { cwd })).toMatchObject({ error: { code: "vault_not_empty" } });
});

test("doctor finds damage, export still works, and repair mends it with a daemon running", async () => {
  const cli = cliOn();
  for (const origin of ["a.example", "b.example"]) await cli.run("allow", origin);
  expect(await cli.json("doctor")).toMatchObject({ status: 0 });
  await cli.stop();
  const log = join(cli.vault, "receipts.log");
  writeFileSync(log, readFileSync(log, "latin1").replace("a.example", "x.example"), "latin1");

  expect(await cli.json("doctor")).toMatchObject({
    status: 1,
    error: { message: expect.stringContaining("counterfoil repair") },
  });
  expect(await cli.json("log")).toMatchObject({
    status: 1,
    ok: false,
    data: expect.arrayContaining([expect.objectContaining({ step: 0 })]),
  });
  expect(await cli.run("export", join(tempDir(), "saved.cfx"))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("It ends at or before the last sound step."),
  });
  expect((await cli.json("repair")).data.setAside.bytes).toBeGreaterThan(0);
  expect(await cli.json("allow", "c.example")).toMatchObject({ status: 0 });
  expect(await cli.json("doctor")).toMatchObject({ status: 0 });
});

test("a secret comes from standard input, and a setting's path is the caller's", async () => {
  const cli = cliOn();
  const site = await testServer(() => "<h1>In</h1>");
  await cli.run("allow", site.origin);
  const stored = await cli.run("secret", "set", "api", "--origin", site.origin, "--kind", "bearer", {
    input: "\ufeffopen-sesame\r\n",
  });
  expect(stored).toMatchObject({ status: 0, stdout: expect.not.stringContaining("sesame") });
  await cli.run("web", "open", site.origin);
  expect(site.requests[0]!.headers.authorization).toBe("Bearer open-sesame");

  const cwd = realpathSync(tempDir());
  expect((await cli.json("config", "set", "files.downloads", ".", { cwd })).data.value).toEqual([cwd]);
  expect((await cli.run("config")).stdout).toContain(cwd);
});

test("a wait for a decision outlasts the deadline of one call", async () => {
  const cli = cliOn();
  const site = await testServer(({ method }) =>
    method === "POST" ? "Saved" : "<form method=post><button>Save</button>",
  );
  const operator = daemonClient(cli.vault);
  const agent = daemonClient(cli.vault, { agent: { name: "a", pack: "standard" } });
  await operator.call({ entry: "origin.allow", input: { origin: site.origin } });
  await agent.call({ entry: "web.open", input: { url: site.origin } });
  const id = (await agent.call({ entry: "web.click", input: { target: "Save" } })).next!.arguments.id as string;

  const waiting = cli.json("operation", "wait", id, "--seconds", "60", "--deadline", "2", "--agent", "a");
  await sleep(2000);
  await operator.call({ entry: "approval.decide", input: { id, decision: "approve", by: "me" } });
  expect(await waiting).toMatchObject({ status: 0, data: { text: expect.stringContaining("Saved") } });
  expect(site.requests.map(({ method }) => method)).toEqual(["GET", "POST"]);
  expect((await cli.run("log")).stdout).toContain("saw        a page with no title");
});

test("a reader that has gone does not change the exit status", async () => {
  const statusOf = async (...args: string[]) => {
    const child = spawn(process.execPath, [CLI, "--vault", tempDir(), ...args]);
    for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
    return (await once(child, "close"))[0];
  };
  expect(await Promise.all([statusOf("skills"), statusOf("verify", "--json"), statusOf("nope")])).toEqual([0, 1, 2]);
});

test("an agent's times are in its own zone, whatever the daemon's is", async () => {
  const cli = cliOn();
  await cli.run("run", "notes.add", '{"text":"a"}', "--agent", "a", { env: { TZ: "UTC" } });
  const [{ time }] = (await cli.json("log", "--agent", "a")).data;
  const inTokyo = new Date(Date.parse(time) + 9 * 3_600_000).toISOString().slice(0, 16);
  const found = await cli.json("log", "--agent", "a", "--since", inTokyo, "--until", inTokyo, {
    env: { TZ: "Asia/Tokyo" },
  });
  expect(found.data).toMatchObject([{ time }]);
});

test("standard input and a deadline that are far too large get their own errors, and nothing else", async () => {
  const cli = cliOn();
  const { stderr } = await cli.run("run", "system.note", "-", { input: Buffer.alloc(50 << 20, " ") });
  expect(stderr).toMatch(/^limit_exceeded: Standard input/);
  expect((await cli.run("run", "notes.list", "--deadline", "99999999999")).stderr).toMatch(/^invalid_input: [^\n]*\n$/);
});
