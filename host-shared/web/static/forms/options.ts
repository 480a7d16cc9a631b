// A select and its options (HTML §4.10.7, §4.10.10).

import { failure } from "../../../base/errors/failure.ts";
import { lowerCase, normalize } from "../../../base/text/unicode.ts";
import { addTo, attribute, countAttribute, type Element, hasAttribute, isText, type Node } from "../../contract/dom.ts";
import { brief } from "../../contract/page.ts";
import { strip } from "./values.ts";

const LISTED_OPTIONS = 12;

export function listOfOptions(parent: Element, options: Element[] = []): Element[] {
  for (const child of parent.children) {
    if (isText(child) || child.tag === "select" || child.tag === "datalist") continue;
    if (child.tag === "option") options.push(child);
    else listOfOptions(child, options);
  }
  return options;
}

export function isOptionDisabled(option: Element): boolean {
  for (let node: Element | null = option; node && node.tag !== "select"; node = node.parent) {
    if ((node === option || node.tag === "optgroup") && hasAttribute(node, "disabled")) return true;
  }
  return false;
}

const rawText = (node: Node): string =>
  isText(node) ? node.text : node.tag === "script" ? "" : node.children.map(rawText).join("");
const optionText = (option: Element): string => strip(rawText(option).replace(/[\t\n\f\r ]+/g, " "));

export const optionLabel = (option: Element): string => attribute(option, "label") || optionText(option);
export const optionValue = (option: Element): string => attribute(option, "value") ?? optionText(option);

/** A drop-down always shows a choice. A list box may have none. */
export const isDropDown = (select: Element): boolean =>
  !hasAttribute(select, "multiple") && (countAttribute(select, "size") ?? 1) <= 1;

/** The selectedness setting algorithm. */
export function defaultSelection(select: Element, options: Element[]): Element[] {
  const marked = options.filter((option) => hasAttribute(option, "selected"));
  if (hasAttribute(select, "multiple")) return marked;
  const chosen = marked.at(-1) ?? (isDropDown(select) ? options.find((each) => !isOptionDisabled(each)) : undefined);
  return chosen ? [chosen] : [];
}

const fold = (text: string): string => lowerCase(normalize(text, "NFKC")).replace(/\s+/g, " ").trim();

/** The options that a user means: by label, else by value, else by label or `group > label`, case and spacing aside. */
export function findOptions(select: Element, options: Element[], wanted: readonly string[]): Element[] {
  const isMultiple = hasAttribute(select, "multiple");
  if (!isMultiple && wanted.length !== 1) throw failure("invalid_value", { problem: "takes exactly one option" });
  const enabled = options.filter((option) => !isOptionDisabled(option));
  const index = (keyOf: (option: Element) => string): Map<string, Element[]> => {
    const groups = new Map<string, Element[]>();
    for (const option of options) addTo(groups, keyOf(option), option);
    return groups;
  };
  const [byLabel, byValue] = [index(optionLabel), index(optionValue)];
  let byFoldedLabel: Map<string, Element[]> | undefined;
  let byGroupAndLabel: Map<string, Element[]> | undefined;

  return wanted.map((text) => {
    let found = byLabel.get(text) ?? byValue.get(text);
    if (!found) {
      byFoldedLabel ??= index((each) => fold(optionLabel(each)));
      byGroupAndLabel ??= index((each) => fold(labelInGroup(each)));
      found = byFoldedLabel.get(fold(text)) ?? byGroupAndLabel.get(fold(text));
    }
    if (!found) throw unknownOption(text, enabled);
    const choices = found.filter((option) => !isOptionDisabled(option));
    const [first] = choices;
    if (!first) throw failure("invalid_value", { problem: `has the option ${JSON.stringify(brief(text))} disabled` });
    // Options that send the same value, as under "Popular" and again under "All", are one choice.
    if (choices.every((option) => optionValue(option) === optionValue(first))) return first;
    const byItsValue = byValue.get(text)?.find((option) => choices.includes(option));
    if (byItsValue && new Set(choices.map(labelInGroup)).size < choices.length) return byItsValue;
    throw ambiguousOption(text, choices);
  });
}

function labelInGroup(option: Element): string {
  const group = option.parent?.tag === "optgroup" ? attribute(option.parent, "label") : undefined;
  return group ? `${strip(group)} > ${optionLabel(option)}` : optionLabel(option);
}

/** Offers each by its group, or by its value where groups do not tell them apart. */
function ambiguousOption(wanted: string, choices: Element[]): Error {
  const isToldByGroup = new Set(choices.map((option) => fold(labelInGroup(option)))).size === choices.length;
  const ways = choices.slice(0, LISTED_OPTIONS).map((option) => {
    const hasGroup = isToldByGroup && labelInGroup(option) !== optionLabel(option);
    return JSON.stringify(brief(hasGroup ? labelInGroup(option) : optionValue(option)));
  });
  const problem = `has ${choices.length} options ${JSON.stringify(brief(wanted))}. Choose one of ${ways.join(", ")}`;
  return failure("invalid_value", { problem });
}

/** In a long list, the labels that hold the wanted text are the ones worth showing. */
function unknownOption(wanted: string, options: Element[]): Error {
  const labels = options.map(optionLabel);
  const folded = fold(wanted);
  const likely = labels.filter((label) => fold(label).includes(folded));
  const listed = [...new Set([...likely, ...labels])].slice(0, LISTED_OPTIONS);
  return failure("unknown_option", { wanted: brief(wanted), options: listed.map(brief), count: labels.length });
}
