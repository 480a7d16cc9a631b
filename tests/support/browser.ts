import { readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { type Browser, type BrowserContext, chromium } from "playwright-core";
import { bundleForBrowser } from "../../host-web/build.ts";
import { CHROMIUM_ARGS, chromiumPath } from "./chromium.ts";

export function launchChromium(): Promise<Browser> {
  if (!chromiumPath) throw new Error("These tests need `chromium` on the PATH.");
  return chromium.launch({ executablePath: chromiumPath, args: CHROMIUM_ARGS });
}

export function launchChromiumWithProfile(folder: string): Promise<BrowserContext> {
  return chromium.launchPersistentContext(folder, { executablePath: chromiumPath, args: CHROMIUM_ARGS });
}

/** The policy that docs/browser.md gives. */
const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'";

/** Serves an empty page under that policy, with the built library at /web/ and embedding-page.ts loaded. */
export async function embeddingSite(): Promise<(path: string, response: ServerResponse) => void> {
  const { text: kit } = await bundleForBrowser("tests/support/embedding-page.ts", {
    alias: { "counterfoil/web": "/web/index.js" },
    external: ["/web/*"],
  });
  return (path, response) => {
    const script = path === "/kit.js" ? kit : path.startsWith("/web/") && readFileSync(`dist${path}`);
    response.setHeader("content-security-policy", POLICY);
    response.setHeader("content-type", script ? "text/javascript" : "text/html");
    response.end(script || '<!doctype html><script type="module" src="/kit.js"></script>');
  };
}
