// The commands that read a secret, a file or a path on the caller's side.

import { resolve } from "node:path";
import * as z from "zod/mini";
import { described, optional } from "../../../../host-shared/catalog/fields.ts";
import {
  importedCookies,
  secret,
  secretFields,
  setting,
  settingKey,
} from "../../../../host-shared/catalog/tools/settings.ts";
import { isPathSetting, isSettingKey } from "../../../../host-shared/net/config/settings.ts";
import { command } from "../../../toolkit/command.ts";
import { readInputText, readSecret } from "../../../toolkit/terminal/input.ts";

const common = { role: "operator", risk: "write", replay: "safe", trust: "core" } as const;

/** One path or a JSON list of them. What is neither is left for the service to refuse. */
function resolvePaths(typed: string): string | string[] {
  try {
    return typed.startsWith("[")
      ? JSON.parse(typed).map((path: string) => path && resolve(path))
      : typed && resolve(typed);
  } catch {
    return typed;
  }
}

export const settingCommands = [
  command({
    ...common,
    id: "secret.store",
    summary: "Store a secret, read from standard input or a hidden prompt. Agents use it by name and never see it.",
    cli: {
      route: "secret set",
      args: ["name"],
      examples: [
        "secret set crm --origin https://crm.example",
        "secret set api --origin https://api.example --kind bearer < token.txt",
      ],
    },
    input: z.strictObject(secretFields),
    output: secret,
    run: async (fields, invocation) =>
      invocation.forward("secret.set", { ...fields, value: await readSecret(fields.name) }),
  }),
  command({
    ...common,
    id: "secret.readCookies",
    summary: "Give a session the cookies in a Playwright storage-state file, for logins that need a browser.",
    cli: {
      route: "secret import-cookies",
      args: ["file"],
      paths: ["file"],
      examples: ["secret import-cookies state.json --to-agent scout"],
    },
    input: z.strictObject({
      file: described(z.string(), "As Playwright's storageState() writes it"),
      toAgent: optional(z.string(), "Whose session (default: the operator's)"),
      session: optional(z.string(), "Which session (default: default)"),
    }),
    output: importedCookies,
    run: async ({ file, toAgent: agent, session }, invocation) =>
      invocation.forward("secret.importCookies", { state: await readInputText(file), agent, session }),
  }),
  command({
    ...common,
    id: "config.change",
    summary: "Change a setting.",
    cli: { route: "config set", args: ["key", "value"], examples: ["config set files.downloads ./downloads"] },
    input: z.strictObject({
      key: settingKey,
      value: optional(z.string(), "For a list, one item or a JSON array. Left out, it is read as a secret is"),
    }),
    output: setting,
    async run({ key, value: given }, invocation) {
      const value = given ?? (isSettingKey(key) ? await readSecret(key) : "");
      return invocation.forward("config.set", { key, value: isPathSetting(key) ? resolvePaths(value) : value });
    },
  }),
];
