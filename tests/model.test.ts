import { expect, test } from "vitest";
import { cliOn } from "./support/cli.ts";
import { memoryVault } from "./support/memory-vault.ts";
import { testServer } from "./support/test-server.ts";

const KEY = "key-for-the-mock";
const completion = (content: string) => JSON.stringify({ choices: [{ message: { content } }] });

async function askWith(settings: object) {
  const vault = await memoryVault();
  for (const [key, value] of Object.entries(settings)) await vault.run("config.set", { key, value });
  return (await vault.run("model.complete", { system: "", prompt: "" })).result;
}

test("gives up on a model that stalls, says too much or redirects", async () => {
  const { origin, requests } = await testServer(({ url }, response) => {
    if (url.startsWith("/moved")) response.writeHead(307, { location: "/elsewhere" }).end();
    else response.write(url.startsWith("/long") ? "x".repeat(256 * 1024 + 1) : "{");
  });
  await expect(askWith({ "model.url": `${origin}/long` })).rejects.toMatchObject({ code: "limit_exceeded" });
  await expect(askWith({ "model.url": origin, "model.timeoutMs": 50 })).rejects.toMatchObject({ code: "timeout" });
  await expect(askWith({ "model.url": `${origin}/moved` })).rejects.toThrow("status 307");
  expect(requests.map(({ url }) => url)).not.toContain("/elsewhere");
});

test("goes through the configured proxy", async () => {
  const { origin } = await testServer(() => completion("Hello"));
  const proxy = await testServer(async ({ url, method, body }) => (await fetch(url, { method, body })).text());
  expect(await askWith({ "model.url": origin, "network.proxy": proxy.origin })).toEqual({ text: "Hello" });
  expect(proxy.requests.map(({ url }) => new URL(url).origin)).toEqual([origin]);
});

test("the key shows nowhere, however it is typed or echoed", async () => {
  const server = await testServer(({ headers }, response) => void response.writeHead(401).end(headers.authorization));
  const cli = cliOn();
  const printed = [
    await cli.run("config", "set", "model.url", server.origin),
    await cli.run("config", "set", "model.key", `${KEY} `.repeat(2)),
    await cli.run("config", "set", `model.key=${KEY}`),
    await cli.run("config", "set", KEY, "model.key"),
    await cli.run("config", "unset", `model.key=${KEY}`),
    await cli.run("config", "get", KEY),
    await cli.run("config", "set", "model.key", { input: `${KEY}\n` }),
    await cli.run("run", "model.complete", '{"system":"","prompt":""}'),
    await cli.run("config"),
    await cli.run("log"),
  ];
  expect(server.requests[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(JSON.stringify(printed)).toContain("status 401");
  expect(JSON.stringify(printed)).not.toContain(KEY);
}, 60_000);
