import { readdirSync, readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { importVault, openVault, signerFromKey, verify } from "../../host-node/entries/index.ts";
import { STORE_CONTRACT } from "../store-contract.ts";
import { embeddingSite, launchChromium } from "../support/browser.ts";
import type { Kit } from "../support/embedding-page.ts";
import { FIXED_KEY, fixedPorts, runFixedScript } from "../support/fixed-script.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";

declare const kit: Kit;

const [browser, site] = await Promise.all([launchChromium(), embeddingSite()]);
afterAll(() => browser.close());

async function visit(routes: Record<string, (response: ServerResponse) => unknown> = {}) {
  const server = await testServer(({ url }, response) => (routes[url] ? routes[url](response) : site(url, response)));
  const context = await browser.newContext({ timezoneId: "Asia/Kathmandu", locale: "tr" });
  onTestFinished(() => context.close());
  const newTab = async () => {
    const tab = await context.newPage();
    await tab.goto(server.origin);
    return tab;
  };
  return { ...server, page: await newTab(), newTab };
}

test("the IndexedDB store keeps the contract", async () => {
  const { page } = await visit();
  for (const name of Object.keys(STORE_CONTRACT)) {
    const checked = page.evaluate((name) => kit.STORE_CONTRACT[name]!(kit.indexedDbStore(name)), name);
    await expect(checked, name).resolves.toBeUndefined();
  }
});

test("a full quota is named, and the vault opens again with every step that it acknowledged", async () => {
  const { page, origin } = await visit();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 2_000_000 });
  const { length, code, message } = await page.evaluate(async () => {
    const vault = await kit.openVault({ name: "full" });
    const noise = () => crypto.getRandomValues(new Uint8Array(60_000)).join();
    let error: any;
    for (let step = 0; step < 200 && !error; step++) await vault.run("system.note", noise()).catch((e) => (error = e));
    await vault.close();
    return { length: vault.length, code: error?.code, message: error?.message };
  });
  expect(code).toBe("safe_mode");
  expect(message).toMatch(/storage is full.*close it and open it again/);

  await devtools.send("Storage.overrideQuotaForOrigin", { origin });
  const reopened = await page.evaluate(async () => {
    const vault = await kit.openVault({ name: "full" });
    return [(await vault.run("notes.list")).receipt.sequence, (await vault.verify()).ok];
  });
  expect(reopened).toEqual([length, true]);
});

test("Chromium's log is Node's, byte for byte, and each verifies the other's export", async () => {
  const path = join(tempDir(), "node.cfx");
  const vault = await openVault({ path: tempDir(), signer: signerFromKey(FIXED_KEY), ...fixedPorts() });
  await runFixedScript(vault);
  await vault.export(path);
  await vault.close();

  const { page } = await visit();
  const { exported, report } = await page.evaluate(
    async (fromNode) => {
      const signer = await kit.signerFromKey(kit.FIXED_KEY);
      const vault = await kit.openVault({ name: "fixed", signer, ...kit.fixedPorts() });
      await kit.runFixedScript(vault);
      return { exported: await (await kit.exportBlob(vault)).bytes(), report: await kit.verify(fromNode) };
    },
    new Uint8Array(readFileSync(path)),
  );
  expect(Buffer.from(exported).toString("latin1")).toBe(readFileSync(path, "latin1"));
  const passed = { ok: true, levels: { replay: { passed: vault.length } } };
  expect(report).toMatchObject(passed);
  expect(await verify(exported)).toMatchObject(passed);
});

test("it imports Node's export over half an import, and goes on with the chain", async () => {
  const path = join(tempDir(), "node.cfx");
  const vault = await openVault({ path: tempDir(), signer: signerFromKey(FIXED_KEY) });
  await vault.export(path);
  await vault.close();

  const { page } = await visit();
  const { outcomes, exported } = await page.evaluate(
    async (fromNode) => {
      const half = await kit.indexedDbStore("moved").open({ importing: 2 });
      await half.append([new Uint8Array(1)]).finally(() => half.close());
      const outcomes = [await kit.openVault({ name: "moved" }).catch((error) => error.code)];
      for (const _ of ["first", "again"])
        outcomes.push(
          await kit.importVault(fromNode, "moved").then(
            ({ ok }) => ok,
            (error) => error.code,
          ),
        );
      const vault = await kit.openVault({ name: "moved", signer: await kit.signerFromKey(kit.FIXED_KEY) });
      await vault.run("notes.add", { text: "Hello" });
      const checkpoint = await vault.checkpoint();
      outcomes.push(vault.notices[0], await kit.openVault({ name: "other", checkpoint }).catch((error) => error.code));
      return { outcomes, exported: await (await kit.exportBlob(vault)).bytes() };
    },
    new Uint8Array(readFileSync(path)),
  );
  expect(outcomes).toEqual([
    "import_unfinished",
    true,
    "vault_not_empty",
    expect.stringContaining("imported"),
    "stale_vault",
  ]);
  expect(await importVault(exported, tempDir())).toMatchObject({ ok: true, steps: vault.length + 2 });
});

test("one tab writes at a time, and the next goes on with the same key, which cannot be read", async () => {
  const { page, newTab } = await visit();
  const addNote = async () => {
    const vault = await kit.openVault({ name: "notes" }).catch((error) => error.code as string);
    return typeof vault === "string" ? vault : (await vault.run("notes.add", { text: "Hello" })).receipt;
  };
  const first = (await page.evaluate(addNote)) as { publicKey: string; sequence: number };
  const other = await newTab();
  expect(await other.evaluate(addNote)).toBe("vault_busy");
  await page.close();
  const next = { publicKey: first.publicKey, sequence: first.sequence + 1 };
  await expect.poll(() => other.evaluate(addNote), { timeout: 30_000 }).toMatchObject(next);

  const kept = await other.evaluate(async () => {
    const database = await kit.openDatabase("counterfoil/notes");
    return [(await database.get("keys", "signing"))?.privateKey.extractable, await database.get("private", "key")];
  });
  expect(kept).toEqual([false, undefined]);
});

test("it signs and verifies where WebCrypto has no Ed25519", async () => {
  const { page } = await visit();
  const exported = await page.evaluate(async () => {
    const refuse = () => Promise.reject(new DOMException("No such algorithm", "NotSupportedError"));
    Object.assign(crypto.subtle, { generateKey: refuse, importKey: refuse, sign: refuse, verify: refuse });
    await (await kit.openVault({ name: "old" })).close();
    const vault = await kit.openVault({ name: "old" });
    await vault.run("notes.add", { text: "Hello" });
    return (await vault.verify()).ok && (await kit.exportBlob(vault)).bytes();
  });
  expect(await verify(exported as Uint8Array)).toMatchObject({ ok: true });
});

test("it runs in a worker", async () => {
  const source = `import { openVault } from "/web/index.js";
    const vault = await openVault({ name: "worker" });
    await vault.run("notes.add", { text: "Hello" });
    postMessage((await vault.verify()).ok);`;
  const { page } = await visit({
    "/worker.js": (response) => void response.setHeader("content-type", "text/javascript").end(source),
  });
  const answer = page.evaluate(
    () =>
      new Promise((resolve) => (new Worker("/worker.js", { type: "module" }).onmessage = ({ data }) => resolve(data))),
  );
  expect(await answer).toBe(true);
});

test("opening a vault, running a dApp and rendering load under 600 kB gzipped", async () => {
  const { page, requests } = await visit();
  await page.evaluate(async () => {
    const vault = await kit.openVault({ name: "size" });
    await vault.install(kit.tally, { grant: true });
    kit.render(document.body, await vault.run("tally.add", { key: "a", by: 4321 }));
  });
  expect(await page.textContent("body")).toMatch(/4.?321/);
  const loaded = requests.filter(({ url }) => url.startsWith("/web/"));
  const size = loaded.reduce((sum, { url }) => sum + gzipSync(readFileSync(`dist${url}`)).length, 0);
  expect(size).toBeLessThan(600_000);
});

test("with the web engine and all else that is loaded lazily, the library stays under 1,000 kB gzipped", () => {
  const chunks = readdirSync("dist/web/chunks").map((name) => `chunks/${name}`);
  const size = ["index.js", ...chunks].reduce(
    (sum, path) => sum + gzipSync(readFileSync(`dist/web/${path}`)).length,
    0,
  );
  expect(size).toBeLessThan(1_000_000);
});

test("a request that needs an imported cookie is refused, and another host's cookie is no obstacle", async () => {
  const { page, origin } = await visit({ "/shop": () => "Teapots" });
  const outcomes = await page.evaluate(async (origin) => {
    const vault = await kit.openVault({ name: "cookies" });
    await vault.allow(origin);
    const readWithCookieFor = async (domain: string) => {
      const state = JSON.stringify({ cookies: [{ name: "id", value: "1", domain, path: "/" }] });
      await vault.run("secret.importCookies", { state });
      return vault.run("web.open", { url: `${origin}/shop` }).then(
        () => "read",
        (error) => error.message,
      );
    };
    return [await readWithCookieFor(".example.org"), await readWithCookieFor("127.0.0.1")];
  }, origin);
  expect(outcomes).toEqual(["read", expect.stringMatching(/^Sending cookies/)]);
});

test("the web engine keeps to the policy, and names what a browser cannot do", async () => {
  const { page, origin, requests } = await visit({
    "/shop": () => "<title>Shop</title><h1>Teapots</h1>",
    "/moved": (response) => void response.writeHead(302, { location: "/elsewhere" }).end(),
    "/buy": () => "Bought",
  });
  const { outcomes, exported } = await page.evaluate(async (origin) => {
    await cookieStore.set("login", "the-visitor");
    const vault = await kit.openVault({ name: "web" });
    const attempt = (action: string, payload: object) =>
      vault.run(action, payload).then(
        ({ result }) => JSON.stringify(result),
        (error) => `${error.code}: ${error.message}`,
      );
    const buy = () => attempt("network.request", { url: `${origin}/buy`, method: "POST", body: "1" });
    const outcomes = {
      unallowed: await attempt("web.open", { url: `${origin}/shop` }),
      read: await vault.allow(origin).then(() => attempt("web.open", { url: `${origin}/shop` })),
      moved: await attempt("web.open", { url: `${origin}/moved` }),
      unapproved: await buy(),
      bought: await vault.allow(origin, { submit: true }).then(buy),
      proxy: await attempt("config.set", { key: "network.proxy", value: origin }),
      refused: await attempt("config.set", { key: "network.refused", value: origin }).then(buy),
    };
    return { outcomes, exported: await (await kit.exportBlob(vault)).bytes() };
  }, origin);

  expect(outcomes).toEqual({
    unallowed: expect.stringMatching(/^destination_denied/),
    read: expect.stringContaining("Teapots"),
    moved: expect.stringMatching(/^unsupported: Following a redirect/),
    unapproved: expect.stringMatching(/^approval_required/),
    bought: expect.stringContaining("Bought"),
    proxy: expect.stringMatching(/^unsupported: Setting network.proxy/),
    refused: expect.stringMatching(/^destination_denied/),
  });
  const sent = requests.filter(({ url }) => /^\/(shop|moved|elsewhere|buy)/.test(url));
  expect(sent.map(({ url, headers }) => headers.cookie ?? url)).toEqual(["/shop", "/moved", "/buy"]);
  expect(await verify(exported)).toMatchObject({ ok: true });
});

test("text that the rules cannot read goes to the operator's model", async () => {
  const { page, origin, requests } = await visit({
    "/v1/chat/completions": (response) => void response.end('{"choices":[{"message":{"content":"{}"}}]}'),
  });
  await page.evaluate(async (origin) => {
    const vault = await kit.openVault({ name: "model" });
    await vault.run("config.set", { key: "model.url", value: `${origin}/v1` });
    await vault.run("config.set", { key: "model.name", value: "small" });
    await vault.say("stamps before Friday");
  }, origin);
  const asked = requests.filter(({ method }) => method === "POST");
  expect(asked.map(({ body }) => JSON.parse(String(body)).model)).toEqual(["small"]);
});

test("a phrase runs, with its contact resolved, and a guess waits", async () => {
  const { page } = await visit();
  const said = await page.evaluate(async () => {
    const vault = await kit.openVault({ name: "say" });
    await vault.grant("wallet");
    for (const text of ["mint 9", "add contact Alice", "Send 5 to Alice"]) await vault.say(text);
    return [await vault.say("please transfer 1 to Alice"), await vault.say("balance")];
  });
  expect(said).toMatchObject([{ status: "confirm" }, { step: { result: { balance: 4 } } }]);
});
