// Secrets and configuration. Their services check the input, and keep the values out of the log.

import * as z from "zod/mini";
import { count } from "../../base/values/wording.ts";
import { tableOr } from "../envelope.ts";
import { described, nothing, optional } from "../fields.ts";
import { administration, tool } from "../tool.ts";

const common = { ...administration, replay: "safe" } as const;

export const secretFields = {
  name: described(z.string(), "What agents call it"),
  origin: described(z.string(), "The only origin that it is sent to"),
  kind: optional(z.enum(["field", "basic", "bearer", "header"]), "How it is sent (default: in a form's field)"),
  username: optional(z.string(), "For --kind basic"),
  header: optional(z.string(), "For --kind header: the header's name"),
  field: optional(
    z.enum(["password", "code", "card", "token", "any"]),
    "The kind of field that it may fill (default: password)",
  ),
};
export const secret = z.object({
  name: z.string(),
  origin: z.string(),
  kind: z.string(),
  header: z.optional(z.string()),
  field: z.optional(z.string()),
});
export const importedCookies = z.object({ imported: z.int(), skipped: z.int(), domains: z.array(z.string()) });

export const settingKey = described(z.string(), "From: counterfoil config");
export const setting = z.object({ key: z.string(), value: z.unknown() });

const valueText = (value: unknown): string =>
  typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
const showSetting = ({ key, value }: z.output<typeof setting>): string[] => [
  `${key} is now ${valueText(value) || "unset"}.`,
];

export const settingTools = [
  tool({
    ...common,
    id: "secret.set",
    action: "secret.set",
    summary: "Store a secret.",
    input: z.strictObject({ ...secretFields, value: z.string() }),
    output: secret,
    show: ({ name, origin }) => [`Stored ${name}, for ${origin} only.`],
  }),
  tool({
    ...common,
    id: "secret.list",
    action: "secret.list",
    summary: "List the secrets' names and origins.",
    cli: { route: "secret list", isDefault: true },
    input: nothing,
    output: z.object({ secrets: z.array(secret) }),
    risk: "read",
    show({ secrets }) {
      const rows = secrets.map(({ name, origin, kind, header, field = "password" }) => [
        name,
        origin,
        kind === "field" ? `${field} field` : (header ?? kind),
      ]);
      return tableOr("No secret is stored.", ["NAME", "ORIGIN", "SENT AS"], rows);
    },
  }),
  tool({
    ...common,
    id: "secret.remove",
    action: "secret.remove",
    summary: "Forget a secret.",
    cli: { route: "secret remove", args: ["name"] },
    input: z.strictObject({ name: secretFields.name }),
    output: z.object({ name: z.string() }),
    show: ({ name }) => [`Removed ${name}.`],
  }),
  tool({
    ...common,
    id: "secret.importCookies",
    action: "secret.importCookies",
    summary: "Add the cookies in a Playwright storage state to a session.",
    input: z.strictObject({ state: z.string(), agent: z.optional(z.string()), session: z.optional(z.string()) }),
    output: importedCookies,
    show: ({ imported, skipped, domains }) => [
      `Imported ${count(imported, "cookie")}${imported > 0 ? ` for ${domains.join(", ")}` : ""}, and skipped ${skipped}.`,
    ],
  }),
  tool({
    ...common,
    id: "config.get",
    action: "config.get",
    summary: "List the settings, or show one.",
    cli: { route: "config get", args: ["key"], isDefault: true },
    input: z.strictObject({ key: z.optional(settingKey) }),
    output: z.object({ settings: z.array(z.extend(setting, { isDefault: z.boolean(), about: z.string() })) }),
    risk: "read",
    show: ({ settings }) => [
      {
        head: ["KEY", "VALUE", "ABOUT"],
        rows: settings.map(({ key, value, about }) => [key, valueText(value), about]),
      },
    ],
  }),
  tool({
    ...common,
    id: "config.set",
    action: "config.set",
    summary: "Change a setting.",
    input: setting,
    output: setting,
    show: showSetting,
  }),
  tool({
    ...common,
    id: "config.unset",
    action: "config.unset",
    summary: "Put a setting back to its default.",
    cli: { route: "config unset", args: ["key"] },
    input: z.strictObject({ key: settingKey }),
    output: setting,
    show: showSetting,
  }),
];
