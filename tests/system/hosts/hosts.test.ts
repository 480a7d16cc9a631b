// A history that one runtime records must verify whole on every other.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { CASES, type Call, callsAt, serveSite } from "../../formats/engine-cases.ts";
import { embeddingSite, launchChromium } from "../../support/browser.ts";
import type { Kit } from "../../support/embedding-page.ts";
import { nodes } from "../../support/node-versions.ts";
import { hasShared, SAVED_PAGE_POLICY, sharedPath } from "../../support/shared-data.ts";
import { tempDir } from "../../support/temp.ts";
import { testServer } from "../../support/test-server.ts";

declare const kit: Kit;

const run = promisify(execFile);
const [browser, library] = await Promise.all([launchChromium(), embeddingSite()]);
afterAll(() => browser.close());

const saved = hasShared ? readdirSync(sharedPath("data/pages")).filter((name) => name.endsWith(".html")) : [];
const CALLS: Call[] = [
  ...Object.values(CASES).flat(),
  ...saved.flatMap((name): Call[] => [
    ["web.open", { url: `/saved/${name}`, format: "json", budget: 20_000 }],
    ["web.observe", { goal: "contact privacy search", budget: 500 }],
  ]),
];

/** The site, and a tab on it that has the library. `history` is served as /history.cfx. */
async function visit(history: () => Buffer) {
  const { origin, requests } = await testServer(({ url }, response) => {
    if (url === "/history.cfx") response.end(history());
    else if (url.startsWith("/saved/")) {
      response.setHeader("content-security-policy", SAVED_PAGE_POLICY);
      response.setHeader("content-type", "text/html").end(readFileSync(sharedPath("data/pages", url.slice(7))));
    } else if (/^\/(?:tab$|kit\.js|web\/)/.test(url)) library(url, response);
    else serveSite(url, response);
  });
  const context = await browser.newContext({ timezoneId: "Asia/Kathmandu", locale: "tr" });
  onTestFinished(() => context.close());
  const tab = await context.newPage();
  await tab.goto(`${origin}/tab`);
  return { origin, requests, tab };
}

const RECORDERS = [...new Set([nodes[0]!, nodes.at(-1)!]), { version: "Chromium", path: undefined }];

test.each(RECORDERS)("what $version records verifies on each Node and in Chromium", async ({ path }) => {
  const folder = tempDir();
  const file = join(folder, "history.cfx");
  const { origin, requests, tab } = await visit(() => readFileSync(file));
  const calls = callsAt(origin, CALLS);
  if (path) {
    writeFileSync(join(folder, "calls.json"), JSON.stringify(calls));
    await run(path, [join(import.meta.dirname, "record.mjs"), origin, join(folder, "calls.json"), folder]);
  } else {
    const base64 = await tab.evaluate(async (calls) => {
      const vault = await kit.openVault({ name: "hosts" });
      await vault.allow(location.origin, { submit: true });
      for (const [action, payload] of calls) await vault.run(action, payload, { actor: "reader" }).catch(() => {});
      const bytes: any = await (await kit.exportBlob(vault)).bytes();
      return bytes.toBase64();
    }, calls);
    writeFileSync(file, Buffer.from(base64, "base64"));
  }
  const sent = requests.map(({ url }) => url);
  expect(sent).toEqual(expect.arrayContaining(["/quote/%5EGSPC", "/a%7Cb", ...saved.map((name) => `/saved/${name}`)]));

  const reports: Record<string, any> = {
    Chromium: await tab.evaluate(async () => kit.verify(await (await fetch("/history.cfx")).bytes())),
  };
  for (const node of nodes) {
    const script = 'console.log(JSON.stringify(await (await import("counterfoil/verify")).verify(process.argv[1])))';
    const env = { ...process.env, TZ: "Pacific/Chatham", LC_ALL: "tr_TR.UTF-8" };
    reports[node.version] = JSON.parse(
      (await run(node.path, ["--input-type=module", "-e", script, file], { env })).stdout,
    );
  }
  const all = (passed: number) => ({ passed, failed: 0, unchecked: {} });
  for (const [host, { failure, steps, levels, apart }] of Object.entries(reports)) {
    expect({ failure, levels, apart }, host).toEqual({
      levels: { integrity: all(steps), replay: all(steps), rederivation: all(calls.length - 1) },
      apart: { "PDF observation": all(1) },
    });
  }
});
