// Markdown reads well as it is, so only its headings and links are picked out. A full parser would recurse, and use
// the host's Unicode tables, so hosts could disagree on what it gives.

import { lowerCase } from "../../base/text/unicode.ts";
import { readLines } from "./plain-lines.ts";
import { headingOf, linkTo } from "./plain-parts.ts";
import { MAX_TEXT, tidy } from "./text.ts";
import { TextRun } from "./text-run.ts";
import type { UnitNode } from "./unit-node.ts";

const LABEL = String.raw`(?:[^[\]]|\[[^[\]]{0,300}\]){0,500}`;
const TARGET = String.raw`<[^<>\n]{1,2000}>|(?:[^\s()]|\([^\s()]{0,300}\)){1,2000}`;
const INLINE = new RegExp(
  [
    String.raw`\\.|\`\`[^\n]{1,500}?\`\`|\`[^\`\n]{1,500}\``,
    String.raw`!?\[(?<label>${LABEL})\](?:\( ?(?<target>${TARGET})(?: +["'][^\n]{0,300}?["'])? ?\)|\[(?<name>[^[\]]{0,300})\])?`,
    String.raw`<(?<bracketed>https?://[^\s<>]{1,2000})>`,
    String.raw`(?<bare>https?://(?:[^\s<>()"]|\([^\s()]{0,300}\)){1,2000}(?<![.,;:!?*_']))`,
  ].join("|"),
  "g",
);
const DEFINITION = /^ {0,3}\[([^[\]\n]{1,300})\]: *(<[^<>\n]+>|\S+)/gm;

export function readMarkdown(text: string, url: string): UnitNode[] {
  const definitions = [...text.matchAll(DEFINITION)].reverse();
  const targets = new Map(definitions.map(([, name = "", target = ""]) => [keyOf(name), target]));
  const out: UnitNode[] = [];
  let fence = "";
  let from = 0;
  const readUpTo = (end: number): void => {
    const stretch = text.slice(from, end).replace(/^\n+/, "");
    if (fence) readLines(stretch, out);
    else withLinks(stretch, url, targets, true).drain(out, "main");
    from = end;
  };
  for (const match of text.matchAll(/^ {0,3}(`{3,}(?!.*`)|~{3,}|#{1,6}(?= ))(.*)/gm)) {
    const { 0: line, 1: marks = "", 2: rest = "", index } = match;
    if (!marks.startsWith("#")) {
      if (fence && !marks.startsWith(fence)) continue;
      readUpTo(fence ? index + line.length : index);
      fence = fence ? "" : marks;
    } else if (fence === "" && rest.length <= MAX_TEXT) {
      readUpTo(index);
      const content: UnitNode[] = [];
      withLinks(tidy(rest).replace(/ #+$/, ""), url, targets, false).drain(content, "main");
      out.push(headingOf(content, marks.length));
      from = index + line.length;
    }
  }
  readUpTo(text.length);
  return out;
}

const keyOf = (name: string): string => lowerCase(tidy(name));

function withLinks(text: string, url: string, targets: Map<string, string>, preformatted: boolean): TextRun {
  const run = new TextRun();
  run.preformatted = preformatted;
  let from = 0;
  for (const { 0: whole, index, groups = {} } of text.matchAll(INLINE)) {
    const { label, name, target, bracketed, bare } = groups;
    const isDefinition = text[index + whole.length] === ":" && (index === 0 || text[index - 1] === "\n");
    const defined = label === undefined || isDefinition ? undefined : targets.get(keyOf(name || label));
    const reference = (target ?? bracketed ?? bare ?? defined)?.replace(/^<|>$|\\(?=[!-/:-@[-`{-~])/g, "");
    const words = label?.replace(/!\[([^[\]]*)\](?:\([^()]*\))?/g, "$1") ?? reference ?? "";
    const link = linkTo(reference?.replaceAll("&amp;", "&"), words, url);
    if (!link) continue;
    run.addText(text.slice(from, index));
    run.addLink(link);
    from = index + whole.length;
  }
  run.addText(text.slice(from));
  return run;
}
