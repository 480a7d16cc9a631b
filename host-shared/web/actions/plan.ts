// Checking a whole batch before any of it has an effect.

import { CounterfoilError } from "../../base/errors/error.ts";
import { failure, invalidInput } from "../../base/errors/failure.ts";
import { parseAddress, URL } from "../../base/text/url.ts";
import { type CredentialKind, kindOfField } from "../../net/secrets/classify.ts";
import { attribute } from "../contract/dom.ts";
import { type Command, DIRECTIONS, type Spot } from "../contract/engine.ts";
import { needsScripts } from "../contract/needs-scripts.ts";
import type { Page, Unit } from "../contract/page.ts";
import { type ControlSnapshot, elementOf, type Snapshot } from "../contract/snapshot.ts";
import { keyNamed } from "./keys.ts";
import { nameWordsOf } from "./names.ts";
import type { Action } from "./requests.ts";
import { needsTarget, type Refs, Targets } from "./targets.ts";

/** An action with its target or address worked out, or with the reason why that could not be done. */
export type Planned = {
  action: Action;
  unit?: Unit;
  /** What a drag ends on. */
  onto?: Unit;
  /** Set when the unit is a control or a form. */
  control?: ControlSnapshot;
  /** Set when the unit is a field for a credential. */
  credential?: CredentialKind;
  url?: string;
  problem?: CounterfoilError;
};

/** A path, a query, or a file's name, where anything else without a scheme is taken for a host. */
const RELATIVE =
  /^(?:[./?#]|(?!localhost\b)[^.:/?#[]+(?:[/?#]|$)|[^:/?#]+\.(?:[sx]?html?|php|aspx?|jsp|cgi)(?:[?#]|$))/i;

export const isLink = (unit: Unit): boolean => unit.actions.includes("follow");

/** Whether an action only changes controls, so that the page stays and the next action can use it. */
export function isEdit({ action, unit, control }: Planned): boolean {
  if (["fill", "replace", "check", "uncheck", "select", "upload", "expect"].includes(action.do)) return true;
  if (!unit || !control || action.do === "download" || isLink(unit)) return false;
  const { type } = control;
  return type === "reset" || (action.do === "press" ? type === "textarea" : type === "checkbox" || type === "radio");
}

/** Throws if the batch is wrong as a whole. A fault in one action is left in its `problem`. */
export function planBatch(actions: readonly Action[], page: Page, refs: Refs): Planned[] {
  const targets = new Targets(page, refs);
  let loader: string | undefined;
  return actions.map((action, index) => {
    const path = `actions[${index}]`;
    if (loader) return planAfterLoad(action, path, loader);
    const url = action.url === undefined ? undefined : addressOf(action.url, `${path}.url`, page);
    const planned = needsTarget(action) ? planTarget(action, path, targets, page.snapshot) : { action, url };
    // With no target, a click or a key might have been an edit.
    const mayStay = planned.problem && (action.do === "click" || action.do === "press");
    if (!isEdit(planned) && !mayStay) loader = `${path} (${action.do})`;
    return planned;
  });
}

export function planAfterLoad(action: Action, path: string, loader: string): Planned {
  if (action.do === "navigate" && action.url && !RELATIVE.test(action.url.trim())) {
    return { action, url: parseAddress(action.url, `${path}.url`).href };
  }
  const problem =
    `comes after ${loader}, which uses the network, and then only navigate to an absolute URL may follow. ` +
    "Send it in the next call, with the new state";
  throw failure("invalid_input", { path, problem });
}

function addressOf(typed: string, path: string, page: Page): string {
  const isRelative = RELATIVE.test(typed.trim()) && URL.canParse(typed, page.url);
  return parseAddress(isRelative ? new URL(typed, page.url).href : typed, path).href;
}

function planTarget(action: Action, path: string, targets: Targets, snapshot: Snapshot): Planned {
  try {
    const unit = targets.find(action);
    const control = unit.handle === undefined ? undefined : snapshot.controls.get(unit.handle);
    const credential = control && credentialOf(unit, control, snapshot);
    if (action.do === "replace" && credential) {
      throw failure("invalid_input", {
        path,
        problem: "cannot replace part of a password or another credential. Fill the whole of it",
      });
    }
    const { do: verb, to = "" } = action;
    const onto = verb === "drag" ? targets.find({ do: verb, [/^e\d+$/.test(to) ? "ref" : "name"]: to }) : undefined;
    return { action, unit, onto, control, credential };
  } catch (problem) {
    if (problem instanceof CounterfoilError) return { action, problem };
    throw problem;
  }
}

function credentialOf(
  { role, name, handle }: Unit,
  { type }: ControlSnapshot,
  snapshot: Snapshot,
): CredentialKind | undefined {
  const field = role === "textbox" && elementOf(snapshot, handle);
  if (!field) return undefined;
  const traits = ["autocomplete", "name", "id", "inputmode", "maxlength"].map((each) => [each, attribute(field, each)]);
  return kindOfField({ type, label: name, ...Object.fromEntries(traits) });
}

/** Returns what to ask of the tab. Throws the action's problem, if it has one. */
export function commandFor({ action, unit, onto, credential, url, problem }: Planned): Command {
  if (problem) throw problem;
  const { do: verb, value = "", secret, old = "", options = [], file } = action;
  if (url !== undefined) return { do: "navigate", url, file };
  if (verb === "expect") return { do: "wait", text: action.text };
  if (verb === "dialog") return { do: verb, accept: action.accept ?? false, value: action.value };
  if (verb === "scroll") {
    return { do: verb, target: unit?.handle, direction: DIRECTIONS.find((each) => each === action.to) ?? "down" };
  }
  if (verb === "press") {
    const key = keyNamed(action.key ?? "");
    if (!key) throw invalidInput("key", "must name one key, such as Enter, ArrowDown or Control+a. To type, use fill");
    if (!unit || !isLink(unit) || key !== "Enter") return { do: verb, target: unit?.handle, key };
  }
  if (!unit && verb === "download") return { do: "save", file };
  if (!unit) return { do: verb === "back" ? "back" : "reload" };
  if (verb === "hover") return { do: verb, ...spotOf(unit, action.name) };
  if (onto) return { do: "drag", ...spotOf(unit, action.name), to: spotOf(onto, action.to) };
  if (verb === "click" && (!isLink(unit) || (action.count ?? 1) > 1)) {
    return { do: verb, ...spotOf(unit, action.name), count: action.count };
  }
  if (unit.role === "page") return { do: "save", file };
  const { handle: target, destination = "" } = unit;
  if (isLink(unit) || target === undefined) return { do: "follow", target, url: destination, file };
  if (secret !== undefined) return { do: "fillSecret", target, secret, kind: credential };
  if (verb === "fill") return { do: verb, target, value };
  if (verb === "replace") return { do: verb, target, old, new: action.new ?? "" };
  if (verb === "check" || verb === "uncheck") return { do: "check", target, isChecked: verb === "check" };
  if (verb === "select") return { do: verb, target, options };
  if (verb === "upload") return { do: verb, target, file: file ?? "" };
  return { do: "click", target, file };
}

/** Plain text shares its element with its neighbours, so the tab is told which words to point at. */
function spotOf({ handle, name, actions }: Unit, named?: string): Spot {
  if (handle === undefined) throw needsScripts("Pointing at text");
  if (actions.length > 0) return { target: handle };
  return { target: handle, text: named && nameWordsOf(name).includes(nameWordsOf(named)) ? named : name };
}
