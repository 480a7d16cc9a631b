import { build, type Metafile } from "esbuild";

export async function buildConsole(): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: ["index.html", "main.ts", "main.css"].map((name) => `host-web/app/console/${name}`),
    outdir: "dist/console",
    loader: { ".html": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    logLevel: "warning",
    metafile: true,
  });
  return metafile;
}
