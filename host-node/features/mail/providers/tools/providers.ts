// What the daemon serves of providers, and the command that adds a third party's.

import * as z from "zod/mini";
import { failure } from "../../../../../host-shared/base/errors/failure.ts";
import { count, timeText } from "../../../../../host-shared/base/values/wording.ts";
import type { Display } from "../../../../../host-shared/catalog/envelope.ts";
import { described, nothing, optional } from "../../../../../host-shared/catalog/fields.ts";
import { administration, type HandlerContext, tool } from "../../../../../host-shared/catalog/tool.ts";
import { command } from "../../../../toolkit/command.ts";
import { readInputText, readSecret } from "../../../../toolkit/terminal/input.ts";
import type { Added } from "../../evidence/records/contract.ts";
import { addFields, expectedHash, pinFields, providerName, removeFields, replace } from "../fields.ts";
import type { ProvidersHost } from "../on-demand.ts";
import { type account, adding, type ProviderStatus, pinned, providerStatus } from "../status.ts";
import { addMailCommand } from "./add-mail.ts";
import { needsProvider } from "./needs.ts";

const addCommand = command({
  ...adding,
  id: "provider.addFolder",
  summary:
    "Add the provider in a folder, and pin its code. Its secrets are read from hidden prompts or standard input.",
  cli: {
    route: "provider add",
    args: ["name", "path:dir"],
    paths: ["path", "folder"],
    examples: ["provider add chat ./chat-provider --set server=chat.example.org < token.txt"],
  },
  input: z.strictObject({
    name: providerName,
    path: described(z.string(), "Holds manifest.json and index.js"),
    set: optional(z.array(z.string()), "A setting, as KEY=VALUE. Can be repeated"),
    folder: optional(z.string(), "The one folder that it may read and write"),
    hash: expectedHash,
    replace,
  }),
  async run({ set = [], ...fields }, invocation) {
    const settings = Object.fromEntries(set.map(settingOf));
    const { manifest, hash } = await (await import("../pinned-code.ts")).readCode(fields.name, fields.path);
    const secrets = await readSecrets(manifest.secrets);
    return invocation.forward("provider.add", { ...fields, hash: fields.hash ?? hash, settings, secrets });
  },
});

function settingOf(typed: string): [string, string] {
  const at = typed.indexOf("=");
  if (at < 1) throw failure("invalid_input", { path: "--set", problem: "must be KEY=VALUE" });
  return [typed.slice(0, at), typed.slice(at + 1)];
}

/** Several that are piped in come one to a line, in the manifest's order. */
async function readSecrets(names: string[]): Promise<Record<string, string>> {
  const lines = names.length > 1 && !process.stdin.isTTY ? (await readInputText()).split(/\r?\n/) : undefined;
  const secrets: [string, string][] = [];
  for (const name of names) secrets.push([name, lines ? (lines.shift() ?? "") : await readSecret(name)]);
  return Object.fromEntries(secrets);
}

const accountLine = ({ id, canSend }: z.output<typeof account>): string =>
  canSend ? `${id}, which can send` : `${id}, which cannot send`;

function showStatus({ name, state, problem, path, hash, accounts, synced, retry }: ProviderStatus): Display {
  const rows = [
    ["  Code", `${path ?? "built in"}, pinned at ${hash}`],
    ...accounts.map((each) => ["  Account", accountLine(each)]),
    ...(synced ? [["  Synced", timeText(synced)]] : []),
    ...(problem ? [["  Problem", problem]] : []),
    ...(retry ? [["  Next try", `${timeText(retry)}, or now: counterfoil provider sync ${name}`]] : []),
  ];
  return [{ tone: problem ? "bad" : "good", text: `${name}: ${state}` }, { rows }];
}

export const providerTools = [
  tool({
    ...administration,
    id: "provider.status",
    summary: "List the providers, and say how each is.",
    cli: { route: "provider status", isDefault: true },
    input: nothing,
    output: z.object({ providers: z.array(providerStatus) }),
    risk: "read",
    replay: "safe",
    trust: "untrusted",
    handle: async (_, { host }: HandlerContext<ProvidersHost>) => ({
      data: { providers: await host.providers.status() },
    }),
    show: ({ providers }) =>
      providers.length > 0
        ? providers.flatMap(showStatus)
        : ["There is no provider. For a mailbox: counterfoil provider add-mail --help"],
  }),
  addMailCommand,
  addCommand,
  tool({
    ...administration,
    ...adding,
    id: "provider.add",
    action: "provider.add",
    summary: "Pin a provider's code, try it out, and keep it with its settings and secrets.",
    input: addFields,
    show: ({ name, hash, accounts }) => [
      { tone: "good", text: `Added ${name}, pinned at ${hash}.` },
      { rows: accounts.map((each) => ["Account", accountLine(each)]) },
      `It now runs with the daemon. To wait for its messages: counterfoil provider sync ${name}`,
    ],
  }),
  tool({
    ...administration,
    id: "provider.sync",
    summary: "Check a provider's health and read what is new, now. One that is down is started again.",
    cli: { route: "provider sync", args: ["name"] },
    input: z.strictObject({ name: optional(z.string(), "Which provider (default: all)") }),
    output: z.object({ added: z.int(), duplicates: z.int(), skipped: z.int() }),
    risk: "external",
    replay: "safe",
    trust: "untrusted",
    needs: needsProvider("read"),
    long: true,
    async handle({ name }, { host, options, job }: HandlerContext<ProvidersHost>) {
      const data = { added: 0, duplicates: 0, skipped: 0 };
      let receipt: Added["receipt"] | undefined;
      await (await host.providers.loaded()).sync(name, options.signal, (batch) => {
        for (const field of ["added", "duplicates", "skipped"] as const) data[field] += batch[field];
        receipt = batch.receipt;
        job?.progress({ done: data.added + data.duplicates, unit: "messages" });
      });
      return { data, receipt };
    },
    show: ({ added, skipped }) => [
      `Up to date, with ${count(added, "new message")}.${skipped > 0 ? ` ${skipped} could not be read.` : ""}`,
    ],
  }),
  tool({
    ...administration,
    id: "provider.pin",
    action: "provider.pin",
    summary: "Trust a provider's code as it now is, after a change that you have reviewed.",
    cli: { route: "provider pin", args: ["name"] },
    input: pinFields,
    output: pinned,
    show: ({ name, hash }) => [`Pinned ${name} at ${hash}.`],
  }),
  tool({
    ...administration,
    id: "provider.remove",
    action: "provider.remove",
    summary: "Stop a provider and forget its secrets. Its messages stay.",
    cli: { route: "provider remove", args: ["name"] },
    input: removeFields,
    output: z.object({ name: z.string() }),
    show: ({ name }) => [`Removed ${name}.`],
  }),
];
