// What the operator is shown of a request before approving it, and an auditor afterwards.

import { maskPlaceholders } from "../../base/values/placeholder.ts";
import { printable } from "../../base/values/printable.ts";
import type { FieldChange, RequestDetail, SealedEntry } from "../../base/values/sealed-request.ts";

const CONTEXT = 30;
const LONG_VALUE = 200;
const ROUTINE_HEADERS = ["accept", "origin", "referer"];

/** Plain text that is safe in a terminal. What the caller wrote is never cut. */
export function describeRequest({ reason, why, request, changes, text, path }: RequestDetail): string {
  const { method, url, headers, form, body, redirectedBy } = request;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line}`)] : [];
  const written = Object.entries(headers).filter(([name]) => !form && !ROUTINE_HEADERS.includes(name));
  const holds = why === "composed" ? "wrote it after reading a logged-in page" : "holds evidence";
  const lines = [
    `${method} ${url}`,
    reason === "read" && `It only reads, but the agent ${holds}, and an address can carry data out.`,
    why === "acts" && "It is sent logged in, and its address says that it acts.",
    redirectedBy && `It follows a redirect from ${redirectedBy}.`,
    path && `The answer is saved as ${path}.`,
    ...section("Changed", changes.map(describeChange)),
    ...section("Fields", form?.entries.map((entry) => describeEntry(entry, changes)) ?? []),
    ...section(
      "Headers",
      written.map(([name, value]) => `${name}: ${value}`),
    ),
    ...section("Body", text?.split("\n") ?? (body ? [`The blob ${body}`] : [])),
  ];
  return lines.flatMap((line) => (line ? printable(maskPlaceholders(line)) : [])).join("\n");
}

const shown = (value: string): string =>
  /^[^\s"](?:.*\S)?$/.test(value) && !value.includes("->") ? value : JSON.stringify(value);

/** Of a long text, the part that differs. */
function describeChange({ label, ...change }: FieldChange): string {
  const [from, to] = [maskPlaceholders(change.from), maskPlaceholders(change.to)];
  const shorter = from.length > LONG_VALUE ? Math.min(from.length, to.length) : 0;
  let [start, end] = [0, 0];
  while (start < shorter && from[start] === to[start]) start++;
  while (start + end < shorter && from.at(-1 - end) === to.at(-1 - end)) end++;
  const [before, after] = [Math.max(0, start - CONTEXT), Math.max(0, end - CONTEXT)];
  const part = (text: string): string =>
    (before ? "…" : "") + text.slice(before, text.length - after) + (after ? "…" : "");
  return `${label.replace(/\s?[:：]$/, "")}: ${shown(part(from))} -> ${shown(part(to))}`;
}

function describeEntry({ name, value, was }: SealedEntry, changes: FieldChange[]): string {
  if (typeof value !== "string")
    return `${name}: ${value.filename ? `the file ${shown(value.filename)} (${value.size} bytes, ${value.type})` : "no file"}`;
  const masked = maskPlaceholders(value);
  const mayCut = masked.length > LONG_VALUE && (was === undefined || changes.some(({ to }) => to === value));
  return `${name}: ${mayCut ? `${shown(masked.slice(0, LONG_VALUE))}… (${masked.length} characters)` : shown(masked)}`;
}
