// Makes dist/verifier.html, which holds its style, its script, its worker and the worker's WebAssembly.

import { hash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import type { Metafile } from "esbuild";
import { bundleForBrowser } from "../../build.ts";

const allowed = (source: string): string => `'sha256-${hash("sha256", source, "base64")}'`;

export async function buildVerifier(): Promise<Metafile[]> {
  const style = await bundleForBrowser("host-web/app/verifier/page.css");
  // A page opened from disk cannot start a module worker.
  const worker = await bundleForBrowser("host-web/app/verifier/worker.ts", { format: "iife" });
  const define = { WORKER_SOURCE: JSON.stringify(worker.text) };
  const page = await bundleForBrowser("host-web/app/verifier/page.ts", { format: "iife", define });
  // After `<!--`, an HTML parser can miss the script's end tag.
  const script = page.text.replaceAll("<!--", "\\x3c!--");
  const policy = [
    "default-src 'none'",
    `script-src ${allowed(script)} 'wasm-unsafe-eval'`,
    `style-src ${allowed(style.text)}`,
    "worker-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  await writeFile(
    "dist/verifier.html",
    `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Counterfoil verifier</title>
<style>${style.text}</style>
<body>
<noscript>The verifier needs JavaScript. It uses no network.</noscript>
<script>${script}</script>
`,
  );
  return [style, worker, page].map(({ metafile }) => metafile);
}
