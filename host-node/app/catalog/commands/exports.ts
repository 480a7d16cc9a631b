import * as z from "zod/mini";
import { failure } from "../../../../host-shared/base/errors/failure.ts";
import { count } from "../../../../host-shared/base/values/wording.ts";
import type { Display } from "../../../../host-shared/catalog/envelope.ts";
import { described, durationMs, nothing, optional, sequence } from "../../../../host-shared/catalog/fields.ts";
import { tool } from "../../../../host-shared/catalog/tool.ts";

const common = { pack: "admin", role: "operator", replay: "safe", trust: "core", budget: 500 } as const;
const file = described(z.string(), "The file to write");

const exported = z.object({
  file: z.string(),
  kind: z.string(),
  from: z.int(),
  to: z.int(),
  blobs: z.int(),
  missingBlobs: z.int(),
  bytes: z.int(),
  checkpoint: z.boolean(),
  warning: z.optional(z.string()),
});

function showExported(data: z.output<typeof exported>): Display {
  const { file, kind, from, to, blobs, missingBlobs, bytes, warning } = data;
  const what = kind === "proof" ? `a proof of step ${from}` : `steps ${from} to ${to}`;
  const written = `Wrote ${what} to ${file} (${count(blobs, "blob")}, ${Math.ceil(bytes / 1000).toLocaleString("en")} kB).`;
  const lines: Display = [written];
  if (missingBlobs > 0) lines.push(`Left out, as no longer in the vault: ${count(missingBlobs, "blob")}.`);
  if (warning) lines.push({ tone: "bad", text: warning });
  return lines;
}

export const exportTools = [
  tool({
    ...common,
    id: "history.checkpoint",
    summary: "Print a signed note of the newest step. Kept elsewhere, it exposes a log that is later cut or rewritten.",
    cli: { route: "checkpoint", examples: ["checkpoint > today.checkpoint"] },
    mcp: "checkpoint",
    input: nothing,
    output: z.object({
      publicKey: z.string(),
      sequence: z.int(),
      receiptHash: z.string(),
      signature: z.string(),
      note: z.string(),
    }),
    role: "agent",
    risk: "read",
    handle: async (_, { vault }) => ({ data: await vault.checkpoint() }),
    show: ({ note }) => [note],
    text: ({ note }) => note,
  }),
  tool({
    ...common,
    id: "history.export",
    summary: "Write the history, or a range of it, as one file that anyone can verify. It holds no key or secret.",
    cli: {
      route: "export",
      args: ["file"],
      paths: ["file"],
      examples: ["export audit.cfx", "export tuesday.cfx --from 120 --to 180"],
    },
    input: z.strictObject({
      file,
      from: optional(sequence, "The first step"),
      to: optional(sequence, "The last step"),
    }),
    output: exported,
    risk: "write",
    long: true,
    async handle({ file, ...range }, { vault, options }) {
      return { data: { file, ...(await vault.export(file, { ...range, signal: options.signal })) } };
    },
    show: showExported,
  }),
  tool({
    ...common,
    id: "history.prove",
    summary: "Write a proof of one step, which verifies alone and shows only the state that the step touched.",
    cli: { route: "prove", args: ["step:N", "file"], paths: ["file"], examples: ["prove 42 step-42.cfx"] },
    input: z.strictObject({ step: described(sequence, "The step's number"), file }),
    output: exported,
    risk: "write",
    long: true,
    handle: async ({ step, file }, { vault }) => ({ data: { file, ...(await vault.prove(step, file)) } }),
    show: showExported,
  }),
  tool({
    ...common,
    id: "history.prune",
    summary: "Remove the pages and answers that old steps sealed. Their receipts stay, and still verify.",
    cli: { route: "prune", examples: ["prune --older-than 90d", "prune --before 5000"] },
    input: z.strictObject({
      before: optional(sequence, "Of the steps before this one"),
      olderThan: optional(z.string(), "Of steps older than this, such as 30d"),
      mail: optional(z.boolean(), "Remove the mail that those steps added too. Without this it stays"),
    }),
    output: z.object({ before: z.int(), removed: z.int(), mail: z.boolean() }),
    risk: "write",
    replay: "never",
    long: true,
    async handle({ before: step, olderThan, mail = false }, { vault, options }) {
      const time = olderThan === undefined ? undefined : new Date(Date.now() - durationMs(olderThan, "--older-than"));
      const before = step ?? time;
      if (before === undefined || (time && step !== undefined)) {
        throw failure("invalid_input", { path: "prune", problem: "needs one of --before N and --older-than 30d" });
      }
      const { receipt, ...data } = await vault.prune({ ...options, before, mail });
      return { data: { ...data, mail }, receipt };
    },
    show: ({ before, removed, mail }) => [
      `Removed ${count(removed, "blob")} of the steps before ${before}.`,
      mail
        ? "The mail that they added is gone too."
        : "Any mail that they added is kept. To remove it too, add --mail.",
    ],
  }),
];
