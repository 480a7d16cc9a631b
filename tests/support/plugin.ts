import type { DApp } from "../../host-shared/base/values/manifest.ts";

/** A dApp with the one intent `ID.run`, whose body sees `payload` and `ctx`. */
export function plugin(body: string, capabilities = ["storage.read", "storage.write"], id = "plugin"): DApp {
  return {
    manifest: { id, name: id, version: "1", capabilities, intents: { [`${id}.run`]: {} } },
    source: `export async function run({ payload }, ctx) { ${body} }`,
  };
}
