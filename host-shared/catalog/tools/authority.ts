import * as z from "zod/mini";
import type { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { timeText } from "../../base/values/wording.ts";
import type { Step } from "../../runtime/pipeline/step.ts";
import type { Vault } from "../../vault/vault.ts";
import { tableOr } from "../envelope.ts";
import { described, durationMs, nothing, optional } from "../fields.ts";
import { administration, resultFrom, type Tool, tool } from "../tool.ts";

const allowance = z.object({
  origin: z.string(),
  submit: z.optional(z.boolean()),
  path: z.optional(z.string()),
  agent: z.optional(z.string()),
  expires: z.optional(z.int()),
});

const restriction = z.object({ agent: z.string(), origins: z.array(z.string()) });

const place = {
  origin: described(z.string(), "Such as https://example.org. A path in it counts as --path"),
  path: optional(z.string(), "Only this folder"),
  toAgent: optional(z.string(), "Only this agent"),
};

/** A repeat of `--for` comes later, and so names a later moment. It is the same request if all else is. */
export async function firstExpiry(error: CounterfoilError, expires: number | undefined, vault: Vault): Promise<number> {
  if (error.code !== "idempotency_conflict" || expires === undefined) throw error;
  const step = error.data.sequence as number;
  const { value: first } = await vault.log({ from: step, to: step }).next();
  const was = Object(first.input.payload).expires;
  if (Math.abs(was - first.input.time - (expires - Date.now())) < 1000) return was;
  throw error;
}

function grantTool(verb: "grant" | "revoke", summary: string): Tool {
  return tool({
    ...administration,
    id: `capability.${verb}`,
    action: `system.${verb}`,
    summary,
    cli: {
      route: verb,
      args: ["dapp", "capabilities:CAPABILITY"],
      examples: [`${verb} wallet wallet.mint`, `${verb} --to-agent scout evidence`],
    },
    input: z.strictObject({
      dapp: optional(z.string(), "A dApp's id. Leave it out with --to-agent"),
      capabilities: optional(z.array(z.string()), "All that it can hold, if none is named"),
      toAgent: optional(z.string(), "An agent's name, or * for every agent"),
    }),
    output: z.object({ dappId: z.optional(z.string()), agent: z.optional(z.string()), granted: z.array(z.string()) }),
    async handle({ dapp, capabilities = [], toAgent }, { vault, options }) {
      const grantee = toAgent === undefined ? dapp : { agent: toAgent };
      if (!grantee) throw failure("invalid_input", { path: verb, problem: "needs a dApp's id, or --to-agent NAME" });
      const named = toAgent !== undefined && dapp !== undefined ? [dapp, ...capabilities] : capabilities;
      return resultFrom(await vault[verb](grantee, named.length > 0 ? named : undefined, options));
    },
    show: ({ dappId, agent, granted }) => [
      `${dappId ?? `Agent ${agent}`} now holds ${granted.join(", ") || "nothing"}.`,
    ],
  });
}

export const authorityTools = [
  tool({
    ...administration,
    id: "origin.allow",
    action: "system.allow",
    summary: "Open an origin for reading, even a private one, and with --submit for POSTs too.",
    cli: {
      route: "allow",
      args: ["origin"],
      examples: [
        "allow http://127.0.0.1:8000",
        "allow https://crm.example --submit --path /leads --to-agent scout --for 2h",
      ],
    },
    input: z.strictObject({
      ...place,
      submit: optional(z.boolean(), "Allow POSTs, with no approval for each"),
      for: optional(z.string(), "Only for this long, such as 15m, 2h or 7d"),
    }),
    output: allowance,
    async handle({ origin, path, toAgent: agent, submit, for: duration }, { vault, options }) {
      const expires = duration === undefined ? undefined : Date.now() + durationMs(duration, "for");
      const allow = (expires?: number): Promise<Step> =>
        vault.allow(origin, { ...options, path, agent, submit, expires });
      return resultFrom(await allow(expires).catch(async (error) => allow(await firstExpiry(error, expires, vault))));
    },
    show({ origin, path = "", agent, submit, expires }) {
      const who = agent === undefined ? "Every caller" : `Agent ${agent}`;
      const until = expires === undefined ? "" : ` until ${timeText(expires)}`;
      return [`${who} may read${submit ? " and submit to" : ""} ${origin}${path}${until}.`];
    },
  }),
  tool({
    ...administration,
    id: "origin.disallow",
    action: "system.disallow",
    summary: "Remove an origin's allowances.",
    cli: { route: "disallow", args: ["origin"], examples: ["disallow http://127.0.0.1:8000"] },
    input: z.strictObject({ ...place, exact: optional(z.boolean(), "Only the one with just this path and agent") }),
    output: z.object({ origin: z.string(), removed: z.int() }),
    async handle({ origin, path, toAgent: agent, exact }, { vault, options }) {
      return resultFrom(await vault.disallow(origin, { ...options, path, agent, exact }));
    },
    show: ({ origin, removed }) => [`Removed ${removed} of the allowances for ${origin}.`],
  }),
  tool({
    id: "origin.list",
    summary: "List the origins that are allowed by name.",
    cli: { route: "allowances" },
    mcp: "allowance_list",
    input: nothing,
    output: z.object({ allowances: z.array(allowance) }),
    pack: "admin",
    role: "agent",
    risk: "read",
    replay: "safe",
    trust: "core",
    budget: 2000,
    handle(_, { vault, actor }) {
      const allowances = vault.allowances().filter(({ agent = actor.name, expires = Number.POSITIVE_INFINITY }) => {
        return expires > Date.now() && (actor.role === "operator" || agent === actor.name);
      });
      return { data: { allowances } };
    },
    show({ allowances }) {
      const rows = allowances.map(({ origin, path = "", submit, agent = "every caller", expires }) => {
        return [origin + path, submit ? "read, submit" : "read", agent, expires ? timeText(expires) : ""];
      });
      return tableOr("No origin is allowed by name.", ["ORIGIN", "MAY", "WHO", "UNTIL"], rows);
    },
  }),
  tool({
    ...administration,
    id: "restriction.list",
    summary: "List the agents that have read logged-in pages, and so need approval for the URLs that they compose.",
    cli: { route: "restrictions" },
    input: nothing,
    output: z.object({ restrictions: z.array(restriction) }),
    risk: "read",
    replay: "safe",
    handle: (_, { vault }) => ({ data: { restrictions: vault.restrictions() } }),
    show({ restrictions }) {
      const rows = restrictions.map(({ agent, origins }) => [agent, origins.join(", ")]);
      return tableOr("No agent has read a logged-in page.", ["AGENT", "READ WHILE LOGGED IN"], rows);
    },
  }),
  tool({
    ...administration,
    id: "restriction.lift",
    action: "system.unrestrict",
    summary: "Let an agent compose URLs freely again, until it next reads a logged-in page.",
    cli: { route: "unrestrict", args: ["name"], examples: ["unrestrict scout"] },
    input: z.strictObject({ name: described(z.string(), "The agent's name") }),
    output: restriction,
    handle: async ({ name }, { vault, options }) => resultFrom(await vault.unrestrict(name, options)),
    show: ({ agent }) => [`Agent ${agent} may compose URLs freely, until it next reads a logged-in page.`],
  }),
  tool({
    ...administration,
    id: "capability.list",
    summary: "List what each agent has been granted.",
    cli: { route: "grants" },
    input: nothing,
    output: z.object({ agents: z.array(z.object({ agent: z.string(), granted: z.array(z.string()) })) }),
    risk: "read",
    replay: "safe",
    handle: (_, { vault }) => ({ data: { agents: vault.agentGrants() } }),
    show({ agents }) {
      const rows = agents.map(({ agent, granted }) => [agent, granted.join(" ")]);
      return tableOr("No agent holds a grant.", ["AGENT", "GRANTED"], rows);
    },
  }),
  grantTool("grant", "Grant capabilities to a dApp or an agent."),
  grantTool("revoke", "Take capabilities from a dApp or an agent."),
];
