import { mkdir, writeFile } from "node:fs/promises";
import { build, type Metafile } from "esbuild";
import { installedFile } from "../../../ports/system/installation.ts";
import { manifest } from "./imap/manifest.ts";
import { hashOfCode } from "./pinned-code.ts";

/** Writes the program that runs a provider, and the mail provider as a third party would ship it, with its hash. */
export async function buildProviders(banner: { js: string }): Promise<Metafile> {
  const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning" } as const;
  const outfile = installedFile("provider-process.cjs");
  await build({ ...common, entryPoints: ["host-node/features/mail/providers/child/main.ts"], outfile });

  const entryPoints = ["host-node/features/mail/providers/imap/index.ts"];
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints,
    format: "esm",
    banner,
    write: false,
    metafile: true,
  });
  const source = outputFiles[0]?.contents as Uint8Array;
  const manifestBytes = Buffer.from(JSON.stringify(manifest, null, 2));
  await mkdir(installedFile("providers/mail"), { recursive: true });
  await writeFile(installedFile("providers/mail/index.js"), source);
  await writeFile(installedFile("providers/mail/manifest.json"), manifestBytes);
  await writeFile(installedFile("providers/mail.sha256"), hashOfCode(manifestBytes, source));
  return metafile;
}
