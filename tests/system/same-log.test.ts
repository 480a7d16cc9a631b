import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { nodes } from "../support/node-versions.ts";
import { tempDir } from "../support/temp.ts";

const PLACES = [
  { TZ: "UTC", LANG: "C" },
  { TZ: "Asia/Kathmandu", LANG: "tr_TR.UTF-8" },
  { TZ: "America/St_Johns", LANG: "sv_SE.UTF-8" },
];

test(`one key, clock and seed give one log on Node ${nodes.map(({ version }) => version).join(", ")}, in any zone`, () => {
  const script = join(tempDir(), "script.mjs");
  const library = pathToFileURL(resolve("dist/index.js")).href;
  const contents = `
    import { openVault, signerFromKey } from "${library}";
    import { FIXED_KEY, fixedPorts, runFixedScript } from "./tests/support/fixed-script.ts";
    const vault = await openVault({ path: process.argv[2], signer: signerFromKey(FIXED_KEY), ...fixedPorts() });
    await runFixedScript(vault);
    await vault.close();`;
  buildSync({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    format: "esm",
    external: [library],
    outfile: script,
  });

  const logs = nodes.flatMap((node) =>
    PLACES.map((env) => {
      const path = tempDir();
      execFileSync(node.path, [script, path], { env });
      return readFileSync(join(path, "receipts.log"), "latin1");
    }),
  );
  expect(logs[0]).toContain("limit_exceeded");
  expect(new Set(logs).size).toBe(1);
});
