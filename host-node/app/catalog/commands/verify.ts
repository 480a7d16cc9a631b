import * as z from "zod/mini";
import { count } from "../../../../host-shared/base/values/wording.ts";
import type { Display, Reply } from "../../../../host-shared/catalog/envelope.ts";
import { described, nothing, optional, sequence } from "../../../../host-shared/catalog/fields.ts";
import { tool } from "../../../../host-shared/catalog/tool.ts";
import { formatReport } from "../../../../host-shared/proof/verify/format-report.ts";
import type { Report } from "../../../../host-shared/proof/verify/report.ts";
import type { VerifyOptions } from "../../../../host-shared/proof/verify/verify.ts";
import { command } from "../../../toolkit/command.ts";
import { readInput } from "../../../toolkit/terminal/input.ts";
import { showProgress } from "../../../toolkit/terminal/output.ts";

const report = z.looseObject({
  ok: z.boolean(),
  source: z.string(),
  publicKey: z.optional(z.string()),
  steps: z.int(),
  levels: z.looseObject({}),
  pinned: z.looseObject({}),
  failure: z.optional(z.looseObject({})),
});

const pins = {
  key: optional(z.string(), "The public key that must have signed it, as hex"),
  checkpoint: optional(z.array(z.string()), "A file of checkpoints, each of which must hold. It can be repeated"),
};

function optionsOf({ key, checkpoint }: { key?: string; checkpoint?: string[] }): VerifyOptions {
  return {
    key,
    checkpoint: checkpoint?.map(readInput),
    onProgress: ({ steps, fraction }) =>
      showProgress("Verifying", { done: steps, total: fraction ? steps / fraction : undefined, unit: "steps" }),
  };
}

function showReport(found: Report): Display {
  const [verdict = "", ...details] = formatReport(found).split("\n");
  return [{ tone: found.ok ? "good" : "bad", text: verdict }, details.join("\n")];
}

function replyOf(data: Report): Reply {
  const display = showReport(data);
  if (!data.failure) return { ok: true, data, display };
  const { code, message, step } = data.failure;
  const error = { code, message: step === undefined ? message : `Step ${step}: ${message}`, retryable: false };
  return { ok: false, error, data, display };
}

export const verifyTools = [
  command({
    id: "history.verify",
    summary: "Check the vault, an export or a step proof. It needs no daemon and no network, and writes nothing.",
    cli: {
      route: "verify",
      args: ["file"],
      paths: ["file", "checkpoint"],
      examples: ["verify", "verify audit.cfx --key 3b6a27bc… --checkpoint today.checkpoint"],
    },
    input: z.strictObject({
      file: optional(z.string(), "An export, a proof or a log (default: the vault)"),
      ...pins,
      quick: optional(z.boolean(), "Check only hashes, links and the newest signature"),
      strict: optional(z.boolean(), "Exit with status 1 if anything is left unchecked"),
    }),
    output: report,
    role: "agent",
    risk: "read",
    replay: "safe",
    trust: "untrusted",
    async run({ file, quick, strict, ...pinned }, { vault }) {
      const { verify } = await import("../../../ports/history/open-history.ts");
      return replyOf(await verify(file ?? vault, { ...optionsOf(pinned), quick, strict }));
    },
  }),
  command({
    id: "history.replay",
    summary: "Run one recorded step again from the state before it, and compare. It changes nothing.",
    cli: { route: "replay", args: ["step:N"], examples: ["replay 42"] },
    input: z.strictObject({ step: described(sequence, "The step's number") }),
    output: report,
    role: "operator",
    risk: "read",
    replay: "safe",
    trust: "untrusted",
    run: async (input, invocation) => replyOf(await invocation.ask<Report>("vault.replay", input)),
  }),
  tool({
    id: "vault.replay",
    summary: "Run one recorded step again, and report whether it came out the same.",
    input: z.strictObject({ step: sequence }),
    output: report,
    pack: "admin",
    role: "operator",
    risk: "read",
    replay: "safe",
    trust: "untrusted",
    budget: 2000,
    handle: async ({ step }, { vault }) => ({ data: await vault.replay(step) }),
  }),
  tool({
    id: "vault.verify",
    summary: "Verify the whole vault, and get the verdict with its counts.",
    mcp: "vault_verify",
    input: nothing,
    output: z.omit(report, { failure: true }),
    pack: "admin",
    role: "agent",
    risk: "read",
    replay: "safe",
    trust: "core",
    budget: 1000,
    long: true,
    async handle(_, { vault, options, job }) {
      const onProgress = ({ steps }: { steps: number }): void =>
        job?.progress({ done: steps, total: vault.length, unit: "steps" });
      // What differed may quote another actor's step.
      const { failure, failures: _all, ...verdict } = await vault.verify({ signal: options.signal, onProgress });
      return { data: { ...verdict, failure: failure && { code: failure.code, step: failure.step } } };
    },
  }),
  command({
    id: "history.import",
    summary: "Verify an export and make a new vault of it. That vault is read-only until its key is moved in.",
    cli: {
      route: "import",
      args: ["file"],
      paths: ["file", "checkpoint"],
      examples: ["import backup.cfx --vault ./restored"],
    },
    input: z.strictObject({ file: described(z.string(), "The export of a whole vault"), ...pins }),
    output: report,
    role: "operator",
    risk: "write",
    replay: "never",
    trust: "untrusted",
    // A vault that has a daemon has steps too, so it is refused as not empty and its daemon is left alone.
    async run({ file, ...pinned }, invocation) {
      const { importVault } = await import("../../../ports/history/import.ts");
      const found = await importVault(file, invocation.vault, optionsOf(pinned));
      const imported = `Imported into ${invocation.vault}. It is read-only until its private/key is moved in.`;
      return invocation.done(found, [...showReport(found), "", imported]);
    },
  }),
  command({
    id: "history.repair",
    summary: "Bring the vault out of safe mode. It sets aside the log from its first bad step on, and deletes nothing.",
    cli: { route: "repair" },
    input: nothing,
    output: z.object({
      kept: z.int(),
      setAside: z.optional(z.object({ problem: z.string(), path: z.string(), bytes: z.int() })),
      notices: z.array(z.string()),
    }),
    role: "operator",
    risk: "write",
    replay: "safe",
    trust: "core",
    async run(_, invocation) {
      const [{ repairVault }, { readVault }] = await Promise.all([
        import("../../library/repair.ts"),
        import("../../../ports/folder/file-store.ts"),
      ]);
      // A mistyped path must not become a new, sound vault.
      (await readVault(invocation.vault)).close();
      await invocation.client.stopDaemon();
      const repair = await repairVault(invocation.vault);
      const { kept, setAside, notices } = repair;
      const outcome = setAside
        ? [
            `Kept ${count(kept, "step")}. The next was bad: ${setAside.problem}`,
            `It and all after it are in ${setAside.path}`,
          ]
        : [`All ${count(kept, "step")} are sound. The caches were rebuilt.`];
      return invocation.done(repair, [...notices, ...outcome]);
    },
  }),
];
