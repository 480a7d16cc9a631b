import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import type { History } from "../../../../host-shared/base/ports.ts";
import { printable } from "../../../../host-shared/base/values/printable.ts";
import { failed } from "../../../../host-shared/catalog/envelope.ts";
import { described, optional, sequence } from "../../../../host-shared/catalog/fields.ts";
import { auditEvent, stepAccount, timelineFilter } from "../../../../host-shared/catalog/tools/steps.ts";
import type { AuditEvent, StepAccount, TimelineFilter } from "../../../../host-shared/proof/audit/index.ts";
import { vaultLayout } from "../../../ports/folder/layout.ts";
import { command } from "../../../toolkit/command.ts";
import type { Invocation } from "../../../toolkit/invocation.ts";
import { write } from "../../../toolkit/terminal/output.ts";

const PAGE = 1000;
const CHUNK = 16_384;
const common = { role: "agent", risk: "read", replay: "safe", trust: "untrusted" } as const;
const file = optional(z.string(), "An export, a proof or a log (default: the vault)");

/** An export, and anything that the operator names, are read in this process. An agent's view is for the daemon to decide. */
async function openDirectly(
  path: string | undefined,
  invocation: Invocation,
): Promise<(History & { close(): void }) | undefined> {
  if (path === undefined && invocation.flags.agent !== undefined) return undefined;
  if (path === undefined && !existsSync(vaultLayout(invocation.vault).log)) await invocation.client.connect();
  if (path === undefined)
    return (await import("../../../ports/history/own-history.ts")).openOwnHistory(invocation.vault);
  const history = await (await import("../../../ports/history/open-history.ts")).openHistory(path);
  if (invocation.flags.agent === undefined || "contents" in history) return history;
  history.close();
  throw new CounterfoilError(
    "permission_required",
    "An agent reads an export, or its own steps. For those, name no file.",
  );
}

async function* eventsFromDaemon(filter: TimelineFilter, { client }: Invocation): AsyncGenerator<AuditEvent> {
  // Times mean what they do in the caller's zone, which need not be the daemon's.
  const { start, end } = (await import("../../../../host-shared/proof/audit/index.ts")).periodOf(filter, Date.now());
  if (start >= end) return;
  const [since, until] = [start, end - 1].map((ms) => (Number.isFinite(ms) ? new Date(ms).toISOString() : undefined));
  let cursor: string | undefined;
  do {
    const reply = await client.call<{ events: AuditEvent[] }>({
      entry: "step.list",
      input: { ...filter, since, until, on: undefined, limit: PAGE, cursor },
    });
    if (!reply.ok) throw new CounterfoilError(reply.error.code, reply.error.message);
    yield* reply.data.events;
    cursor = reply.cursor;
  } while (cursor);
}

/** `ok` comes last, so that a long history streams and damage part way through still gives one whole envelope. */
async function* asEnvelope(events: AsyncIterable<AuditEvent>): AsyncGenerator<string> {
  let chunk = '{"data":[';
  let separator = "";
  let ending: object = { ok: true };
  try {
    for await (const event of events) {
      chunk += separator + JSON.stringify(event);
      separator = ",";
      if (chunk.length < CHUNK) continue;
      yield chunk;
      chunk = "";
    }
  } catch (error) {
    if (!separator) throw error;
    ending = failed(error);
    process.exitCode = 1;
  }
  yield `${chunk}],${printable(JSON.stringify(ending)).slice(1)}\n`;
}

export const logCommands = [
  command({
    ...common,
    id: "history.log",
    summary: "Print the history as a plain timeline: saw, asked, approved, sent, got back.",
    cli: {
      route: "log",
      args: ["file"],
      paths: ["file"],
      examples: [
        "log --since 2h",
        'log --search "copper kettle" --site shop.example',
        'log audit.cfx --actor scout --on "last tuesday" --changes-only --format csv',
      ],
    },
    input: z.strictObject({
      file,
      ...timelineFilter,
      format: optional(z.enum(["text", "json", "csv"]), "How to print it"),
    }),
    output: z.array(auditEvent),
    async run({ file, format = "text", ...filter }, invocation) {
      const { timeline } = await import("../../../../host-shared/features/audit.ts");
      const { encodeTimeline, gatherStories, orderOf } = await import("../../../../host-shared/proof/audit/index.ts");
      const history = await openDirectly(file, invocation);
      try {
        const events = history ? timeline(history, filter) : eventsFromDaemon(filter, invocation);
        const isSearch = filter.search !== undefined;
        const told = format === "text" && !isSearch && orderOf(filter) === "oldest" ? gatherStories(events) : events;
        const chunks = invocation.flags.json ? asEnvelope(events) : encodeTimeline(told, format, isSearch ? 0 : CHUNK);
        for await (const chunk of chunks) await write(process.stdout, chunk);
      } finally {
        history?.close();
      }
    },
  }),
  command({
    ...common,
    id: "history.show",
    summary: "Print one step in full: what was asked, sent and seen, and its receipt.",
    cli: {
      route: "show",
      args: ["step:N", "file"],
      paths: ["file"],
      examples: ["show 42", "show 42 audit.cfx --json"],
    },
    input: z.strictObject({ step: described(sequence, "The step's number"), file }),
    output: stepAccount,
    async run({ step, file }, invocation) {
      const { describeStep } = await import("../../../../host-shared/features/audit.ts");
      const { formatStep } = await import("../../../../host-shared/proof/audit/index.ts");
      const history = await openDirectly(file, invocation);
      const account = history
        ? await describeStep(history, step).finally(history.close)
        : await invocation.ask<StepAccount>("step.show", { step });
      return invocation.done(account, [formatStep(account)]);
    },
  }),
];
