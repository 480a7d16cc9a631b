import { appendFileSync, cpSync, existsSync, mkdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openVault } from "../../../host-node/app/library/open-vault.ts";
import { readAddress } from "../../../host-node/toolkit/client/address.ts";
import type { Client } from "../../../host-node/toolkit/client/client.ts";
import { DaemonConnection } from "../../../host-node/toolkit/client/connection.ts";
import { readInstallation } from "../../../host-node/toolkit/client/installation.ts";
import { type Hello, PROTOCOL } from "../../../host-node/toolkit/client/protocol.ts";
import { cliOn, daemonClient } from "../../support/cli.ts";
import { tempDir } from "../../support/temp.ts";
import { testServer } from "../../support/test-server.ts";

const pidOf = async (client: Client) => (await client.call<any>({ entry: "daemon.status" })).data.pid as number;
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 20 });
const hasGone = (socket: string) => eventually(() => expect(existsSync(dirname(socket))).toBe(false));

/** A vault with a daemon, and a site whose every answer waits for the test. */
async function withStalledSite() {
  const cli = cliOn();
  const client = daemonClient(cli.vault);
  const answers: (() => void)[] = [];
  const site = await testServer(() => new Promise((resolve) => answers.push(() => resolve("<h1>Late</h1>"))));
  await client.call({ entry: "origin.allow", input: { origin: site.origin, submit: true } });
  const open = { entry: "web.open", input: { url: site.origin } };
  return { cli, client, site, answers, open, asked: () => eventually(() => expect(answers).not.toHaveLength(0)) };
}

test("twenty clients that race, by a long path and through a link, get one daemon", async () => {
  const folder = tempDir();
  const { vault } = cliOn(join(folder, "ü ".repeat(60), "x".repeat(200)));
  mkdirSync(vault, { recursive: true });
  symlinkSync(vault, join(folder, "link"));
  const clients = Array.from({ length: 20 }, (_, i) => daemonClient(i % 2 ? vault : join(folder, "link")));
  expect(new Set(await Promise.all(clients.map(pidOf))).size).toBe(1);

  const { socket } = readAddress(vault)!;
  const modes = [socket, dirname(socket), join(vault, "daemon/address")].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o600, 0o700, 0o600]);
});

test("it is found whatever the environment, and a copy of its vault gets another", async () => {
  const cli = cliOn();
  const pid = await pidOf(daemonClient(cli.vault));
  const env = { TMPDIR: "/nowhere", HOME: "/nowhere", XDG_RUNTIME_DIR: "/nowhere" };
  expect((await cli.json("daemon", "status", { env })).data.pid).toBe(pid);

  const copy = cliOn();
  cpSync(cli.vault, copy.vault, { recursive: true });
  expect(await pidOf(daemonClient(copy.vault))).not.toBe(pid);
  expect(await pidOf(daemonClient(cli.vault))).toBe(pid);
});

test("status and stop start nothing", async () => {
  const cli = cliOn();
  expect(await cli.json("daemon", "status")).toEqual({ ok: true, data: { running: false }, status: 0 });
  expect(await cli.json("daemon", "stop")).toEqual({ ok: true, data: { stopped: false }, status: 0 });
  expect(existsSync(cli.vault)).toBe(false);
});

test("a daemon that cannot start gives the cause", async () => {
  const cli = cliOn();
  const held = await openVault({ path: cli.vault });
  expect(await cli.json("intents")).toMatchObject({ status: 1, error: { code: "vault_busy", retryable: true } });
  await held.close();
  expect(await cli.json("intents")).toMatchObject({ status: 0 });

  const file = join(tempDir(), "file");
  writeFileSync(file, "");
  const { error } = await cliOn(join(file, "vault")).json("intents");
  expect(error).toMatchObject({ code: "vault_unavailable", message: expect.stringContaining("ENOTDIR") });
});

test("it exits when idle, and when its vault disappears", async () => {
  const [idle, removed] = [cliOn(), cliOn()];
  await removed.run("intents");
  await idle.run("intents", { env: { COUNTERFOIL_IDLE_SECONDS: "2" } });
  const sockets = [idle, removed].map(({ vault }) => readAddress(vault)!.socket);
  rmSync(removed.vault, { recursive: true });
  await Promise.all(sockets.map(hasGone));
  expect(existsSync(removed.vault)).toBe(false);
});

test("a killed daemon loses only what was under way, and its client carries on", async () => {
  const { cli, client, site, open, asked } = await withStalledSite();
  const [pid, { socket }] = [await pidOf(client), readAddress(cli.vault)!];
  const lost = client.call(open);
  await asked();
  process.kill(pid, "SIGKILL");
  await expect(lost).rejects.toMatchObject({ code: "connection_lost" });
  expect(await pidOf(client)).not.toBe(pid);
  expect(site.requests).toHaveLength(1);
  await hasGone(socket);
});

test("a newer build takes over once the old daemon has finished its calls, and an older one cannot", async () => {
  const { cli, client, answers, open, asked } = await withStalledSite();
  const pid = await pidOf(client);
  const installedAt = (offset: number, rest = {}) => {
    const installation = readInstallation();
    Object.assign(installation.build, { id: "other", installed: installation.build.installed + offset, ...rest });
    return daemonClient(cli.vault, { installation });
  };
  expect(await pidOf(installedAt(-1))).toBe(pid);
  await expect(pidOf(installedAt(-1, { catalog: "other" }))).rejects.toMatchObject({ code: "client_outdated" });

  const underWay = client.call(open);
  await asked();
  const newer = installedAt(1).attach();
  // Once it is draining it greets no one.
  const isGreeted = () =>
    Promise.race([daemonClient(cli.vault).attach(), new Promise((resolve) => setTimeout(resolve, 100))]);
  await eventually(async () => expect(await isGreeted()).toBeUndefined());
  const late = client.call({ entry: "origin.allow", input: { origin: "https://example.org" } });
  answers[0]!();
  expect(await Promise.all([underWay, late, newer])).toMatchObject([{ ok: true }, { ok: true }, undefined]);
  expect(await pidOf(client)).not.toBe(pid);
});

test("a newer build that only asks after the daemon, or stops it, knows that one was running", async () => {
  const cli = cliOn();
  const newer = () => {
    const installation = readInstallation();
    Object.assign(installation.build, { id: "other", installed: installation.build.installed + 1 });
    return daemonClient(cli.vault, { installation });
  };
  await daemonClient(cli.vault).connect();
  expect(await newer().isRunning()).toBe(true);
  await daemonClient(cli.vault).connect();
  expect(await newer().stopDaemon()).toBe(true);
  expect(await newer().isRunning()).toBe(false);
});

test("the handshake binds the credential, the vault and the terms", async () => {
  const cli = cliOn();
  await daemonClient(cli.vault).connect();
  const address = readAddress(cli.vault)!;
  const { vault, credentials } = address;
  const connect = (changed: Partial<Hello>) => {
    const terms = { protocol: PROTOCOL, build: readInstallation().build, deadlineMs: 1000, frameBudget: 1024 };
    const connection = new DaemonConnection(address, {
      ...terms,
      vault,
      credential: credentials.standard,
      name: "a",
      ...changed,
    });
    onTestFinished(() => connection.close());
    return connection;
  };
  const refusal = (changed: Partial<Hello>) => connect(changed).welcome.catch(({ code }) => code);
  expect(await refusal({ credential: "0".repeat(48) })).toBe("permission_required");
  expect(await refusal({ toJSON: () => null } as object)).toBe("permission_required");
  expect(await refusal({ vault: "/another" })).toBe("wrong_vault");
  expect(await refusal({ protocol: 0 })).toBe("client_outdated");
  for (const changed of [{ name: "" }, { name: "a\nb" }, { deadlineMs: 0 }, { frameBudget: 1 }]) {
    expect(await refusal(changed)).toBe("invalid_input");
  }

  const claiming = connect({ name: "operator", actor: { role: "operator" }, pack: "admin" } as object);
  for (const entry of ["daemon.shutdown", "daemon.status"]) {
    expect(await claiming.send({ entry })).toMatchObject({ error: { code: "permission_required" } });
  }
});

test("a stalled site meets its deadline and delays no other session, and overload is answered with busy", async () => {
  const { cli, client, open, asked } = await withStalledSite();
  const hasty = daemonClient(cli.vault, { deadlineMs: 500, agent: { name: "hasty", pack: "standard" } });
  const giveUp = Array.from({ length: 257 }, () => new AbortController());
  const flood = giveUp.map(({ signal }) => client.call(open, signal));
  expect(await flood.at(-1)).toMatchObject({ error: { code: "busy", retryable: true } });
  await asked();
  expect(await hasty.call(open)).toMatchObject({ error: { code: "timeout" } });

  const quick = await testServer(() => "<h1>Quick</h1>");
  const other = daemonClient(cli.vault);
  await other.call({ entry: "origin.allow", input: { origin: quick.origin } });
  expect(await other.call({ entry: "web.open", input: { url: quick.origin, session: "b" } })).toMatchObject({
    ok: true,
  });
  for (const each of giveUp.toReversed()) each.abort();
  expect(await flood[0]).toMatchObject({ error: { code: "cancelled" } });
});

test("what opening set right reaches the operator once, though an agent's daemon came and went first", async () => {
  const cli = cliOn();
  await (await openVault({ path: cli.vault })).close();
  appendFileSync(join(cli.vault, "receipts.log"), Buffer.from([0, 0, 1, 0, 1, 2]));
  expect(await cli.run("log")).toMatchObject({ status: 0, stderr: "" });
  expect((await cli.run("intents", "--agent", "a")).stderr).toBe("");
  process.kill(await pidOf(daemonClient(cli.vault, { agent: { name: "a", pack: "admin" } })), "SIGKILL");
  expect((await cli.run("intents")).stderr).toMatch(/^notice: .*set-aside/);
  expect((await cli.run("intents")).stderr).toBe("");
});
