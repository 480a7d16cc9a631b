// The three ways in, behind one shape, so that one suite can hold them to the same behaviour.

import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadTools } from "../../../host-node/app/catalog/index.ts";
import { openVault } from "../../../host-node/app/library/open-vault.ts";
import type { DApp } from "../../../host-shared/base/values/manifest.ts";
import { kebab } from "../../../host-shared/base/values/wording.ts";
import { cliOn, daemonClient } from "../../support/cli.ts";
import { mcpOn } from "../../support/mcp.ts";
import { tempDir } from "../../support/temp.ts";

const servedTools = await loadTools();

const AGENT = "scout";

/** A result, or an error's code with the approval that it leads to. */
export type Outcome = { data?: any; code?: string; approval?: string };

export type Surface = {
  /** As the agent. */
  run(action: string, payload: Record<string, unknown>, idempotencyKey?: string): Promise<Outcome>;
  resume(approval: string): Promise<Outcome>;
  /** As the operator. */
  install(dapp: DApp, grant: boolean): Promise<unknown>;
  allow(origin: string): Promise<unknown>;
  approve(id: string): Promise<unknown>;
  restart(): Promise<unknown>;
  path: string;
};

async function library(): Promise<Surface> {
  const path = join(tempDir(), "vault");
  let vault = await openVault({ path });
  onTestFinished(() => vault.close());
  const outcomeOf = (step: Promise<{ result: unknown }>) =>
    step.then(
      ({ result }) => ({ data: result }),
      ({ code, data }) => ({ code, approval: code === "approval_required" ? data.id : undefined }),
    );
  return {
    path,
    run: (action, payload, idempotencyKey) => outcomeOf(vault.run(action, payload, { actor: AGENT, idempotencyKey })),
    resume: (id) => outcomeOf(vault.resume(id, { actor: AGENT })),
    install: (dapp, grant) => vault.install(dapp, { grant }),
    allow: (origin) => vault.allow(origin),
    approve: (id) => vault.approve(id),
    async restart() {
      await vault.close();
      vault = await openVault({ path });
    },
  };
}

function operatorOf({ vault, stop }: ReturnType<typeof cliOn>): Omit<Surface, "run" | "resume"> {
  const client = daemonClient(vault);
  return {
    path: vault,
    install: (dapp, grant) => client.call({ entry: "dapp.install", input: { ...dapp, grant } as never }),
    allow: (origin) => client.call({ entry: "origin.allow", input: { origin } }),
    approve: (id) => client.call({ entry: "approval.decide", input: { id, decision: "approve", by: "tester" } }),
    restart: stop,
  };
}

/** Also holds each answer to its entry's output schema. */
async function commandLine(): Promise<Surface> {
  const cli = cliOn();
  async function call(id: string, fields: Record<string, unknown>): Promise<Outcome> {
    const entry = servedTools.find((each) => each.id === id)!;
    const positional = entry.cli!.args?.map((arg) => arg.split(":")[0]) ?? [];
    const args = Object.entries(fields).flatMap(([field, value]) => {
      const typed = typeof value === "string" ? value : JSON.stringify(value);
      return value === undefined ? [] : positional.includes(field) ? [typed] : [`--${kebab(field)}`, typed];
    });
    const { ok, data, error, next } = await cli.json(...entry.cli!.route.split(" "), ...args, "--agent", AGENT);
    if (ok) entry.output.parse(data);
    return ok ? { data } : { code: error.code, approval: next?.arguments.id };
  }
  return {
    ...operatorOf(cli),
    run: (action, payload, idempotencyKey) =>
      action.startsWith("web.")
        ? call(action, { ...payload, idempotencyKey })
        : call("intent.run", { action, payload, idempotencyKey }),
    resume: (id) => call("operation.wait", { id, seconds: 0 }),
  };
}

async function mcp(): Promise<Surface> {
  const cli = cliOn();
  const client = await mcpOn(cli.vault, { agent: AGENT });
  async function call(tool: string, fields: Record<string, unknown>): Promise<Outcome> {
    const { text, isError, state } = await client.call(tool, fields);
    if (isError)
      return { code: text.split(":")[0], approval: /^next: operation_wait {"id":"(\w+)"}$/m.exec(text)?.[1] };
    if (!text.startsWith("{")) return { data: { state, text } };
    return { data: tool === "intent_run" ? JSON.parse(text).data : JSON.parse(text) };
  }
  return {
    ...operatorOf(cli),
    run: (action, payload, idempotencyKey) =>
      action.startsWith("web.")
        ? call(action.replace(".", "_"), { ...payload, idempotencyKey })
        : call("intent_run", { action, payload, idempotencyKey }),
    resume: (id) => call("operation_wait", { id, seconds: 0 }),
  };
}

export const surfaces = { library, CLI: commandLine, MCP: mcp };
