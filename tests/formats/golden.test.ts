// The web engine's answers may change only with its version. `npm run golden` writes them again.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { ENGINE_RELEASES, ENGINE_VERSION } from "../../host-shared/web/engine-version.ts";
import { memoryStore } from "../support/memory-store.ts";
import { testServer } from "../support/test-server.ts";
import { CASES, type Call, callsAt, serveSite } from "./engine-cases.ts";

const FIXTURES = join(import.meta.dirname, "../fixtures");
const SITE = "http://site.example";
const HEADING = `engine ${ENGINE_VERSION}\n`;

const release = ENGINE_RELEASES.get(ENGINE_VERSION);
/** A release freezes what it stores, and from then on its engine's answers are fixed. */
const isReleased = existsSync(join(FIXTURES, "formats", String(release)));
const ADVICE = isReleased
  ? `Engine ${ENGINE_VERSION} is in ${release}. Raise ENGINE_VERSION in host-shared/web/engine-version.ts, then: npm run golden`
  : "If the engine is meant to answer differently: npm run golden";

/** Each call, the requests that it made, and its answer. */
async function transcriptOf(calls: Call[]): Promise<string> {
  const { origin, requests } = await testServer(({ url }, response) => serveSite(url, response));
  const network = {
    resolve: async () => ["127.0.0.1"],
    dial: () => connect(Number(new URL(origin).port), "127.0.0.1"),
  };
  const vault = await openVault({ store: memoryStore(), network });
  onTestFinished(() => vault.close());
  await vault.allow(SITE, { submit: true });
  const lines = [HEADING];
  for (const [action, payload] of callsAt(SITE, calls)) {
    const answer = await vault.run<object>(action, payload, { actor: "reader" }).then(
      ({ result }) => result,
      ({ code, message, data }) => ({ code, message, ...data }),
    );
    const sent = requests.splice(0).map(({ method, url, body }) => `sent: ${method} ${url} ${body}`.trimEnd());
    lines.push(`> ${action} ${JSON.stringify(payload)}`, ...sent, ...Object.entries(answer).flatMap(linesOf), "");
  }
  return lines.join("\n");
}

/** A line of text or an item of a list to each line, so that a diff shows what changed. */
function linesOf([key, value]: [string, unknown]): string[] {
  const items = typeof value === "string" ? value.split("\n") : [value].flat().map((item) => JSON.stringify(item));
  return items.length === 1 ? [`${key}: ${items[0]}`] : [`${key}:`, ...items.map((item) => `  ${item}`)];
}

test("the engine's version names its release", () => {
  expect(release).toMatch(/^\d+\.\d+\.\d+$/);
});

test.each(Object.keys(CASES))("%s: the answers are those of this version of the engine", async (name) => {
  const path = join(FIXTURES, "engine", `${name}.txt`);
  const transcript = await transcriptOf(CASES[name]!);
  const isFixed = isReleased && existsSync(path) && readFileSync(path, "utf8").startsWith(HEADING);
  if (process.env.WRITE_GOLDEN && !isFixed) {
    mkdirSync(join(FIXTURES, "engine"), { recursive: true });
    writeFileSync(path, transcript);
  }
  expect(transcript, ADVICE).toBe(readFileSync(path, "utf8"));
});
