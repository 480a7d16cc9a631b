import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { openVault } from "../../../host-node/entries/index.ts";
import { memoryStore } from "../../support/memory-store.ts";
import { testServer } from "../../support/test-server.ts";

type Handler = Parameters<typeof testServer>[0];
type Unit = { role: string; ref?: string; name?: string; value?: string; kind?: string; states?: string[] };
export type Reply = { state: string; text: string; units: Unit[] };

const TYPES: Record<string, string> = {
  ".js": "text/javascript",
  ".css": "text/css",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};

/** Serves a folder. `edit` may change its pages. */
export const folder =
  (root: string, edit = (html: string, _url: URL) => html): Handler =>
  async (request, response) => {
    const url = new URL(request.url, "http://site");
    const bytes = await readFile(join(root, url.pathname)).catch(() => undefined);
    if (bytes && url.pathname.endsWith(".html")) return edit(bytes.toString(), url);
    response.writeHead(bytes ? 200 : 404, { "content-type": TYPES[extname(url.pathname)] ?? "text/plain" }).end(bytes);
  };

/** An agent with a browser, on a loopback site. When the test ends, every observation must be derived again. */
export async function drive(pages: Record<string, string | Handler> | Handler, options: object = {}) {
  const site = await testServer((request, response) => {
    const page =
      typeof pages === "function" ? pages : (pages[request.url.split("?")[0]!] ?? "<title>Done</title><p>Done");
    return typeof page === "string" ? page : page(request, response);
  });
  const store = memoryStore();
  const vault = await openVault({ store, ...options });
  await vault.run("config.set", { key: "web.browser", value: "auto" });
  await vault.allow(site.origin, { submit: true });
  onTestFinished(async () => {
    const report = await vault.verify();
    await vault.close();
    expect(report.failure).toBeUndefined();
    expect(report.apart?.["browser observation"]).toMatchObject({ unchecked: {} });
    expect(report.apart?.["browser observation"]?.passed).toBeGreaterThan(0);
  });

  const call = async (action: string, payload: object) =>
    (await vault.run<Reply>(action, payload, { actor: "tester" })).result;
  const observe = (fields: object = {}) => call("web.observe", { budget: 6000, ...fields });
  return {
    site,
    store,
    vault,
    observe,
    open: (path: string) => call("web.open", { url: site.origin + path, engine: "browser", budget: 6000 }),
    act: (...actions: object[]) => call("web.act", { state: "latest", actions }),
    text: async () => (await observe()).text,
    units: async () => (await observe({ format: "json" })).units,
    recorded: () => Buffer.concat([...store.log, ...store.blobs.values()]).toString(),
  };
}

export type Driver = Awaited<ReturnType<typeof drive>>;
