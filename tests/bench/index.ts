// Prints the figures that docs/performance.md quotes. Name sections to run only those: `npm run bench -- steps`.

import { spawnSync } from "node:child_process";
import { cpus } from "node:os";

const SECTIONS: Record<string, () => Promise<unknown>> = {
  steps: async () => (await import("./steps.ts")).benchSteps(),
  embedding: async () => (await import("./embedding.ts")).benchEmbedding(),
  postgres: async () => (await import("./postgres.ts")).benchPostgres(),
  verification: async () => (await import("./verification.ts")).benchVerification(),
  web: async () => (await import("./web.ts")).benchWeb(),
  django: async () => (await import("./django.ts")).benchDjango(),
  reading: async () => (await import("./reading.ts")).benchReading(),
  browser: async () => (await import("./browser.ts")).benchBrowser(),
  daemon: async () => (await import("./daemon.ts")).benchDaemon(),
  servers: async () => (await import("./servers.ts")).benchServers(),
  evidence: async () => (await import("./evidence.ts")).benchEvidence(),
  growth: async () => (await import("./growth.ts")).benchGrowth(),
  sizes: async () => (await import("./sizes.ts")).benchSizes(),
  timeline: async () => (await import("./timeline.ts")).benchTimeline(),
  search: async () => (await import("./search.ts")).benchSearch(),
  soak: async () => (await import("./daemon.ts")).benchDaemon(600),
  scale: async () => (await import("./scale.ts")).benchScale(),
  import: async () => (await import("./mail-import.ts")).benchMailImport(),
  sync: async () => (await import("./mail-sync.ts")).benchMailSync(),
};

/** These take minutes, and run only by name or with `all`. */
const LONG = ["growth", "import", "scale", "search", "soak", "sync", "timeline"];

const named = process.argv.slice(2);
const only = named.length === 1 ? SECTIONS[named[0]!] : undefined;
if (only) await only();
else {
  const all = Object.keys(SECTIONS);
  const chosen = named.includes("all") ? all : named.length > 0 ? named : all.filter((name) => !LONG.includes(name));
  const unknown = chosen.find((name) => !SECTIONS[name]);
  if (unknown) throw new Error(`There is no section ${unknown}. The sections are ${all.join(", ")} and all.`);
  console.log(`Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0]?.model}`);
  // A process for each, so that one's heap and compiled code cannot colour the next.
  for (const name of chosen) {
    const { status } = spawnSync(process.execPath, [...process.execArgv, process.argv[1]!, name], { stdio: "inherit" });
    if (status !== 0) process.exitCode = 1;
  }
}
