import * as z from "zod/mini";
import { CounterfoilError } from "../../base/errors/error.ts";
import type { DApp, Limits } from "../../base/values/manifest.ts";
import { PLANNER_ID } from "../../runtime/pipeline/planner.ts";
import type { Display } from "../envelope.ts";
import { tableOr } from "../envelope.ts";
import { described, nothing } from "../fields.ts";
import { administration, presenterOf, resultFrom, tool } from "../tool.ts";

const names = z.array(z.string());

export const installed = z.object({
  dappId: z.string(),
  version: z.string(),
  codeHash: z.string(),
  granted: names,
  ungranted: names,
});

function showInstalled({ dappId, version, granted, ungranted }: z.output<typeof installed>): Display {
  const done = `Installed ${dappId} ${version}${granted.length > 0 ? `, with ${granted.join(", ")}` : ""}.`;
  const lacking = `It also asks for ${ungranted.join(", ")}. To grant that: counterfoil grant ${dappId}`;
  return ungranted.length > 0 ? [done, lacking] : [done];
}

export const dappTools = [
  tool({
    id: "intent.list",
    summary: "List the intents of the installed dApps. Name a prefix to get their input schemas.",
    cli: { route: "intents", args: ["prefix"], examples: ["intents", "intents wallet --json"] },
    mcp: "intent_list",
    input: z.strictObject({ prefix: z.optional(z.string()) }),
    output: z.object({
      intents: z.array(
        z.object({ action: z.string(), description: z.optional(z.string()), input: z.optional(z.unknown()) }),
      ),
    }),
    pack: "standard",
    role: "agent",
    risk: "read",
    replay: "safe",
    trust: "untrusted",
    budget: 4000,
    handle({ prefix }, { vault }) {
      const intents = vault
        .dapps()
        .filter(({ manifest }) => manifest.id !== PLANNER_ID)
        .flatMap(({ manifest }) => Object.entries(manifest.intents))
        .filter(([action]) => action.startsWith(prefix ?? ""))
        .map(([action, { description, input }]) => ({ action, description, input: prefix ? input : undefined }));
      return { data: { intents } };
    },
    show({ intents }) {
      const rows = intents.map(({ action, description = "", input }) => {
        const fields = Object.keys(Object(Object(input).properties));
        return [fields.length > 0 ? `${action} {${fields.join(", ")}}` : action, description];
      });
      return tableOr("No intent is installed under that name.", ["INTENT", "DOES"], rows);
    },
  }),
  tool({
    id: "intent.run",
    summary: "Run an intent of an installed dApp.",
    cli: {
      route: "run",
      args: ["action", "payload:JSON"],
      examples: [`run notes.add '{"text":"Buy stamps"}'`, "run notes.add - < note.json"],
    },
    mcp: "intent_run",
    // The payload is only listed as an object. Checking it here would copy it, and a dApp may take any value.
    input: z.strictObject({ action: z.string(), payload: z.optional(z.unknown().check(z.meta({ type: "object" }))) }),
    output: z.unknown(),
    pack: "standard",
    role: "agent",
    risk: "external",
    replay: "never",
    trust: "untrusted",
    budget: 4000,
    async handle({ action, payload }, { vault, options, actor }) {
      if (actor.role === "operator" && (action === "system.approve" || action === "system.reject")) {
        const command = `counterfoil ${action.slice("system.".length)} ID`;
        throw new CounterfoilError("terminal_required", `A decision is made at a terminal, with: ${command}`);
      }
      return {
        ...resultFrom(await vault.run(action, payload, options)),
        presentedBy: presenterOf(action),
      };
    },
  }),
  tool({
    id: "dapp.list",
    summary: "List the installed dApps and what each has been granted.",
    cli: { route: "dapps" },
    mcp: "dapp_list",
    input: nothing,
    output: z.object({
      dapps: z.array(z.object({ ...installed.shape, name: z.string(), builtIn: z.boolean() })),
    }),
    pack: "admin",
    role: "agent",
    risk: "read",
    replay: "safe",
    trust: "untrusted",
    budget: 4000,
    handle(_, { vault }) {
      const dapps = vault
        .dapps()
        .map(({ manifest: { id, name, version, capabilities }, codeHash, builtIn, granted }) => {
          const ungranted = capabilities.filter((capability) => !granted.includes(capability));
          return { dappId: id, name, version, codeHash, builtIn, granted, ungranted };
        });
      return { data: { dapps } };
    },
    show({ dapps }) {
      const rows = dapps.map((dapp) => [dapp.dappId, dapp.version, dapp.granted.join(" "), dapp.ungranted.join(" ")]);
      return tableOr("No dApp is installed.", ["DAPP", "VERSION", "GRANTED", "NOT GRANTED"], rows);
    },
  }),
  tool({
    ...administration,
    id: "dapp.install",
    action: "system.install",
    summary: "Install or upgrade a dApp from its manifest and source.",
    input: z.strictObject({
      manifest: z.unknown(),
      source: z.string(),
      grant: z.optional(z.boolean()),
      limits: z.optional(z.object({ fuel: z.optional(z.int()), memory: z.optional(z.int()) })),
      origins: z.optional(z.array(z.object({ origin: z.string(), submit: z.boolean() }))),
    }),
    output: installed,
    async handle({ manifest, source, grant, limits, origins }, { vault, options }) {
      const dapp = { manifest, source } as DApp;
      return resultFrom(await vault.install(dapp, { ...options, grant, limits: limits as Limits, origins }));
    },
    show: showInstalled,
  }),
  tool({
    ...administration,
    id: "dapp.uninstall",
    action: "system.uninstall",
    summary: "Remove a dApp and its grants. Its storage stays for a later install.",
    cli: { route: "uninstall", args: ["dappId:ID"], examples: ["uninstall tally"] },
    input: z.strictObject({ dappId: described(z.string(), "The id in its manifest") }),
    output: z.object({ dappId: z.string() }),
    show: ({ dappId }) => [`Uninstalled ${dappId}.`],
  }),
];
