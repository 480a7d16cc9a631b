import { spawn } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { Gate } from "../../host-node/app/console/gate.ts";
import { consoleOrigins } from "../../host-node/app/console/origins.ts";
import { readAddress } from "../../host-node/toolkit/client/address.ts";
import { CLI, cliOn } from "../support/cli.ts";
import { consoleRig } from "./rig.ts";

/** As the console's own page posts, unless `headers` say otherwise. */
async function post(origin: string, path: string, body: unknown, headers: Record<string, string | undefined> = {}) {
  const given = Object.entries({ origin, ...headers }).filter(([, value]) => value !== undefined);
  const sent = request(origin + path, { method: "POST", headers: Object.fromEntries(given) });
  sent.on("error", () => {}).end(typeof body === "string" ? body : JSON.stringify(body));
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, ...JSON.parse(await text(response)) };
}

async function signIn(url: string) {
  const { origin, hash } = new URL(url);
  const authorization = `Bearer ${(await post(origin, "/session", { token: hash.slice(1) })).data.credential}`;
  const call = (entry: string, input = {}) => post(origin, "/call", { entry, input }, { authorization });
  return { authorization, call };
}

test("only the console's own page, with the token or the credential that it bought, is served", async () => {
  const { origin, url } = await consoleRig();
  const token = new URL(url).hash.slice(1);
  const { port } = new URL(origin);
  const strangers = [
    { host: `localhost:${port}` },
    { host: `rebound.example:${port}` },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { origin: undefined },
  ];
  for (const headers of strangers) expect((await post(origin, "/session", { token }, headers)).status).toBe(403);
  for (const body of [{ token: "wrong" }, { token: [token] }, null]) {
    expect((await post(origin, "/session", body)).status).toBe(401);
  }

  const { authorization, call } = await signIn(url);
  expect((await post(origin, "/session", { token })).status).toBe(401);
  const listed = await call("dapp.list");
  expect(listed).toMatchObject({ status: 200, ok: true });
  expect(listed.headers["set-cookie"]).toBeUndefined();
  const body = { entry: "dapp.list" };
  for (const headers of strangers) {
    expect((await post(origin, "/call", body, { ...headers, authorization })).status).toBe(403);
  }
  for (const wrong of [undefined, "Bearer ", `Bearer ${token}`]) {
    expect((await post(origin, "/call", body, { authorization: wrong })).status).toBe(401);
    expect((await post(origin, "/layout", [], { authorization: wrong })).status).toBe(401);
  }

  expect((await call("daemon.shutdown")).status).toBe(403);
  for (const bad of ["{", "null", "[]"]) expect((await post(origin, "/call", bad, { authorization })).status).toBe(400);
  for (const size of [{ "content-length": String(2 ** 20 + 1) }, { "transfer-encoding": "chunked" }]) {
    expect((await post(origin, "/call", "{}", { authorization, ...size })).status).toBe(413);
  }
  const policy = (await fetch(origin)).headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
  expect(policy).not.toContain("unsafe");
  expect((await fetch(`${origin}/catalog.json`)).status).toBe(404);
});

test("a token lapses", () => {
  const gate = new Gate("http://127.0.0.1:1");
  vi.setSystemTime(Date.now() + 10 * 60_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(() => gate.exchange(gate.token)).toThrow("ten minutes");
});

test("the web engine refuses the console under every spelling, even if allowed, and after a restart", async () => {
  const { origin, url, cli, operator, agent, close } = await consoleRig();
  const { port } = new URL(origin);
  const hosts = ["127.0.0.1", "localhost", "LOCALHOST.", "a.localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"];
  const refused = { error: { code: "destination_denied", data: { reason: "refused" } } };
  for (const host of hosts) {
    await operator("origin.allow", { origin: `http://${host}:${port}`, submit: true });
    for (const call of [operator, agent]) {
      expect(await call("web.open", { url: `http://${host}:${port}/` }), host).toMatchObject(refused);
    }
  }

  await cli.stop();
  expect((await (await signIn(url)).call("daemon.status")).data).toMatchObject({ running: false });
  expect(readAddress(cli.vault)).toBeUndefined();
  expect(await agent("web.open", { url: origin })).toMatchObject(refused);
  close();
  expect(consoleOrigins(cli.vault)).toEqual([]);
});

test("a decision is logged under the account that started the console", async () => {
  const { url, operator, askToPost } = await consoleRig();
  const { id } = await askToPost();
  const { receipt } = await (await signIn(url)).call("approval.decide", { id, decision: "reject", by: "another" });
  expect((await operator("step.show", { step: receipt.sequence })).data.input.actor.name).toBe("tester");
});

test("an agent cannot start it, and through a pipe it cannot decide", async () => {
  const cli = cliOn();
  expect(await cli.json("--agent", "scout", "console")).toMatchObject({ error: { code: "permission_required" } });

  const child = spawn(process.execPath, [CLI, "--vault", cli.vault, "console"]);
  onTestFinished(() => void child.kill());
  const url = String((await once(child.stdout, "data"))[0]).trim();
  const { call } = await signIn(url);
  const decisions = [
    await call("approval.decide", { id: "a1", decision: "approve", by: "someone" }),
    await call("intent.run", { action: "system.approve", payload: { id: "a1" } }),
  ];
  expect(decisions.map(({ error }) => error.code)).toEqual(["terminal_required", "terminal_required"]);

  expect(consoleOrigins(cli.vault)).toEqual([new URL(url).origin]);
  child.kill("SIGKILL");
  await once(child, "close");
  expect(consoleOrigins(cli.vault)).toEqual([]);
});
