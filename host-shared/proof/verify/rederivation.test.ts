import { expect, test } from "vitest";
import { nodePlatform } from "../../../host-node/ports/system/platform.ts";
import { memoryStore } from "../../../tests/support/memory-store.ts";
import { vaultWithService } from "../../../tests/support/stub-service.ts";
import { formatReport } from "./format-report.ts";
import type { Rederivation, RederivationVerdict } from "./rederivation.ts";
import { verifyHistory } from "./verify.ts";

test("a second kind of re-derivation is loaded once, counted apart, and held to strict", async () => {
  const store = memoryStore();
  const vault = await vaultWithService(async () => "answer", { store });
  for (const url of ["mine", "mine, unchecked", "theirs"]) await vault.run("network.request", { url });
  await vault.close();

  let loads = 0;
  const kind = (verdicts: Record<string, RederivationVerdict>, countedApartAs?: string): Rederivation => ({
    countedApartAs,
    covers: ({ action }) => action === "network.request",
    load: async () => {
      loads++;
      return { check: async (_entry, { request }: any) => verdicts[request.url] };
    },
  });
  const kinds = [
    kind({ mine: { verdict: "passed" }, "mine, unchecked": { verdict: "unchecked", reason: "session" } }, "sketch"),
    kind({ theirs: { verdict: "passed" } }),
  ];
  const opened = await store.open();
  const source = { kind: "vault", entries: opened.entries.bind(opened), blob: opened.blob.bind(opened) } as const;
  const report = await verifyHistory(nodePlatform, kinds, () => source, { strict: true });

  expect(loads).toBe(2);
  expect(report.levels.rederivation).toEqual({ passed: 1, failed: 0, unchecked: {} });
  expect(report.apart).toEqual({ sketch: { passed: 1, failed: 0, unchecked: { session: 1 } } });
  expect(report.failure).toMatchObject({ level: "strict", message: expect.stringContaining("1 sketch") });
  expect(formatReport(report)).toContain("1 sketch passed, 1 unchecked");
});
