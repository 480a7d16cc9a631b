import { sortedJson } from "../../../toolkit/json-rpc/exact-numbers.ts";
import type { ToolDefinition } from "./registration.ts";

/** Each value in a definition on a line of its own, after its path. */
function linesOf(tool?: ToolDefinition): string[] {
  const path: string[] = [];
  const lines = tool ? sortedJson(tool.definition, 1).split("\n").slice(1, -1) : [];
  return lines.flatMap((line) => {
    const [, indent = "", key = "", value = ""] = /^( *)(?:"((?:[^"\\]|\\.)*)": )?(.*?),?$/s.exec(line) ?? [];
    path.splice(indent.length - 1, path.length, key);
    return /^[[\]{}]$/.test(value) ? [] : `${path.filter(Boolean).join(".")}: ${value}`;
  });
}

/** What was removed and what was added, as lines. There are none if the tool is as it was pinned. */
export function differenceOf(pinned?: ToolDefinition, offered?: ToolDefinition): string[] {
  if (pinned?.definition === offered?.definition) return [];
  if (pinned && offered && sortedJson(pinned.definition) === sortedJson(offered.definition)) return [];
  const [before, after] = [new Set(linesOf(pinned)), new Set(linesOf(offered))];
  const lines = [
    ...[...before].filter((line) => !after.has(line)).map((line) => `- ${line}`),
    ...[...after].filter((line) => !before.has(line)).map((line) => `+ ${line}`),
  ];
  // Only the order or the nesting in a list differs.
  return lines.length > 0 ? lines : [`- ${pinned?.definition}`, `+ ${offered?.definition}`];
}

export type ToolChange = { tool: string; change: "new" | "changed" | "gone"; difference: string[] };

export function changesOf(pinned: ToolDefinition[], offered: ToolDefinition[]): ToolChange[] {
  return [...new Set([...offered, ...pinned].map(({ name }) => name))].flatMap((tool): ToolChange[] => {
    const [before, after] = [pinned, offered].map((tools) => tools.find(({ name }) => name === tool));
    const difference = differenceOf(before, after);
    return difference.length > 0 ? [{ tool, change: before ? (after ? "changed" : "gone") : "new", difference }] : [];
  });
}
