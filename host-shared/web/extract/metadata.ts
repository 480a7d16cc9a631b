import { type Document, textContent, withTag } from "../contract/dom.ts";
import type { ScriptNeed } from "../contract/snapshot.ts";
import { clipText, tidy } from "./text.ts";

const MAX_NAMED_NEEDS = 8;
const MAX_NEED_NAME = 40;

export function titleOf(document: Document): string {
  const title = withTag(document, "title").find(({ namespace }) => namespace === document.root.namespace);
  return title ? clipText(tidy(textContent(title))) : "";
}

/** Says what needs scripts. The page's own words are quoted, so that they cannot pass for ours. */
export function scriptsNotice(needs: readonly ScriptNeed[]): string {
  if (needs.some(({ kind }) => kind === "page")) {
    return "This page needs scripts, which are not run. Controls marked inert do nothing here.";
  }
  const listOf = (kind: ScriptNeed["kind"], lead: string): string[] => {
    const names = [...new Set(needs.filter((need) => need.kind === kind).map(({ name }) => tidy(name)))];
    const quoted = names.slice(0, MAX_NAMED_NEEDS).map((name) => JSON.stringify(clipText(name, MAX_NEED_NAME)));
    const more = names.length > quoted.length ? ` and ${names.length - quoted.length} more` : "";
    return names.length > 0 ? [`${lead} ${quoted.join(", ")}${more}`] : [];
  };
  const parts = [...listOf("content", "to load the content at"), ...listOf("control", "for the controls")];
  return `This page needs scripts, which are not run, ${parts.join(", and ")}.`;
}
