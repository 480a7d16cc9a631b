import { mkdir, writeFile } from "node:fs/promises";
import { loadDApp } from "../host-node/ports/dapps/load.ts";
import { SOURCE_MAP_MARK } from "../host-shared/runtime/sandbox/stack.ts";

const FOLDERS = ["planner", "notes", "contacts", "wallet", "ai"];
/** Making and destroying money is for the operator to allow. */
const NOT_GRANTED = ["wallet.mint", "wallet.burn"];
const GENERATED = "host-shared/runtime/dapps/generated";

/** Loads each built-in as `counterfoil install` would, and writes them all as one module. */
export async function buildDApps(): Promise<void> {
  const builtIns = await Promise.all(
    FOLDERS.map(async (folder) => {
      const { manifest, source } = await loadDApp(`dapps/${folder}`, { root: "." });
      const grant = manifest.capabilities.filter((capability) => !NOT_GRANTED.includes(capability));
      return { manifest, source: source.split(SOURCE_MAP_MARK)[0], grant };
    }),
  );
  await mkdir(GENERATED, { recursive: true });
  await writeFile(
    `${GENERATED}/built-ins.ts`,
    `import type { BuiltIn } from "../index.ts";\n\nexport const builtIns: BuiltIn[] = ${JSON.stringify(builtIns)};\n`,
  );
}
