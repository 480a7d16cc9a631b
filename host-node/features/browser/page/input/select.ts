// Choosing options: in a `select`, or in a widget that draws its own list.

import { CounterfoilError } from "../../../../../host-shared/base/errors/error.ts";
import {
  attribute,
  type Element,
  isText,
  lastIndexIn,
  textContent,
} from "../../../../../host-shared/web/contract/dom.ts";
import {
  elementIn,
  elementOf,
  type Handle,
  handleOf,
  type Snapshot,
} from "../../../../../host-shared/web/contract/snapshot.ts";
import { Visibility } from "../../../../../host-shared/web/contract/visibility.ts";
import { explicitRole } from "../../../../../host-shared/web/extract/markup.ts";
import { findOptions, listOfOptions } from "../../../../../host-shared/web/static/forms/options.ts";
import { CHOOSE } from "./scripts.ts";
import type { Stage } from "./stage.ts";

const OPTION_ROLES = /^(?:option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/;

/** `type` fills the widget, if it is a field, so that it suggests more. */
export async function select(
  target: Handle,
  wanted: readonly string[],
  stage: Stage,
  type: (text: string) => Promise<unknown>,
): Promise<void> {
  const { hands, camera } = stage;
  const element = elementOf(camera.tree, target);
  if (!element) throw hands.gone(target);
  if (element.tag !== "select") {
    for (const text of wanted) await pick(target, text, stage, type);
    return;
  }
  const options = listOfOptions(element);
  const indexes = findOptions(element, options, wanted).map((option) => options.indexOf(option));
  await hands.aim({ target });
  await hands.call(target, CHOOSE, indexes);
}

async function pick(
  target: Handle,
  text: string,
  stage: Stage,
  type: (text: string) => Promise<unknown>,
): Promise<void> {
  const { hands, camera, rest } = stage;
  const look = async (): Promise<Snapshot> => {
    await rest();
    await camera.capture(hands.window);
    return camera.tree;
  };
  const before = await look();
  const canType = before.controls.get(target)?.actions.includes("fill");
  let options = optionsOf(target, before, before);
  if (options.size === 0) {
    await hands.click({ target });
    options = optionsOf(target, await look(), before);
  }
  let found = match(options, text);
  if (found instanceof Error && canType) {
    await type(text);
    options = optionsOf(target, await look(), before);
    found = match(options, text);
  }
  if (found instanceof Error) throw found;
  // Where several can be chosen, a second click would clear it.
  const isChosen = ["aria-selected", "aria-checked"].some((name) => attribute(found, name) === "true");
  const isMultiple = attribute(found.parent ?? found, "aria-multiselectable") === "true";
  if (!(isChosen && isMultiple)) await hands.click({ target: options.get(found) as Handle });
}

/** An option often has more words than its name, so the only one that holds the text will do. */
function match(options: Map<Element, Handle>, text: string): Element | CounterfoilError {
  const all = [...options.keys()];
  try {
    return findOptions({ attrs: [] } as unknown as Element, all, [text])[0] as Element;
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
    const wordsOf = (option: Element): string =>
      `${attribute(option, "aria-label") ?? ""} ${textContent(option)}`.toLowerCase();
    const hasPart = (node: Element): boolean =>
      node.children.some((child) =>
        isText(child) ? child.text.trim().toLowerCase() === text.toLowerCase() : hasPart(child),
      );
    const [exact, loose] = [all.filter(hasPart), all.filter((option) => wordsOf(option).includes(text.toLowerCase()))];
    return [exact, loose].find((each) => each.length === 1)?.[0] ?? error;
  }
}

/** The options in sight that are the widget's: in it, in what it controls, or else those that were not there `before`. */
function optionsOf(target: Handle, now: Snapshot, before: Snapshot): Map<Element, Handle> {
  const frame = now.frames.find((each) => elementIn(each, target)) ?? now.frames[0];
  if (!frame) return new Map();
  const { document } = frame;
  const widget = elementIn(frame, target);
  const visibility = new Visibility(frame.display);
  const usable = document.elements.filter(
    (each) => now.scripted.has(handleOf(frame, each)) && !visibility.isHidden(each) && each !== widget,
  );
  const marked = usable.filter((each) => OPTION_ROLES.test(explicitRole(each)));
  const ids = ["aria-controls", "aria-owns"].flatMap((name) => (widget && attribute(widget, name)?.split(" ")) ?? []);
  const lists = [widget, ...ids.map((id) => document.ids.get(id))].flatMap((list) =>
    list ? [[list.index, lastIndexIn(list)] as const] : [],
  );
  const own = marked.filter(({ index }) => lists.some(([first, last]) => index > first && index <= last));
  const isNew = (each: Element): boolean => {
    const earlier = before.frames.find((other) => elementIn(other, handleOf(frame, each)));
    return !earlier || new Visibility(earlier.display).isHidden(elementIn(earlier, handleOf(frame, each)) as Element);
  };
  const isOpen = widget && attribute(widget, "aria-expanded") === "true";
  const found =
    [own, marked.filter(isNew), isOpen ? marked : [], usable.filter(isNew)].find((each) => each.length > 0) ?? [];
  return new Map(found.map((option) => [option, handleOf(frame, option)]));
}
