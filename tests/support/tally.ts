import type { DApp } from "../../host-shared/base/values/manifest.ts";

/** The smallest useful dApp: one read and one write. */
export const tally: DApp = {
  manifest: {
    id: "tally",
    name: "Tally",
    version: "1.0.0",
    capabilities: ["storage.read", "storage.write"],
    intents: { "tally.add": { description: "Add to a counter" } },
  },
  source: `export async function run({ action, payload }, ctx) {
  const total = ((await ctx.storage.read(payload.key)) ?? 0) + payload.by;
  await ctx.storage.write(payload.key, total);
  return { total };
}`,
};
