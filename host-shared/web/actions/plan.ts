// Finding each action's target: before the batch starts while its page is known, and otherwise when its turn comes.

import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { parseAddress, URL } from "../../base/text/url.ts";
import { type CredentialKind, kindOfField } from "../../net/secrets/classify.ts";
import { attribute } from "../contract/dom.ts";
import type { Page, Unit } from "../contract/page.ts";
import { type ControlSnapshot, elementOf, type Snapshot } from "../contract/snapshot.ts";
import type { Action } from "./requests.ts";
import { needsTarget, type Refs, Targets } from "./targets.ts";

/** An action with its target or address worked out, or with the reason why that could not be done. */
export type Planned = {
  action: Action;
  /** Set while its page is not known. Its `url` is then only a guess. */
  isLate?: true;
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

/** Whether an action means the same on any page. */
export const isAbsolute = ({ url }: Action): boolean => url !== undefined && !RELATIVE.test(url.trim());

/** Whether an action at most changes controls, so that a page with no scripts stays as it is. */
export function isEdit({ action, unit, control }: Planned): boolean {
  if (["fill", "replace", "check", "uncheck", "select", "upload", "expect"].includes(action.do)) return true;
  if (!unit || !control || action.do === "download" || isLink(unit)) return false;
  const { type } = control;
  return type === "reset" || (action.do === "press" ? type === "textarea" : type === "checkbox" || type === "radio");
}

/** Throws if the batch is wrong as a whole. A fault in one action is left in its `problem`. */
export function planBatch(actions: readonly Action[], page: Page, refs: Refs): Planned[] {
  let isKnown = true;
  return actions.map((action, index) => {
    const path = `actions[${index}]`;
    if (!isKnown) return { action, isLate: true, url: addressOf(action, path, page) };
    const planned = planAction(action, path, page, refs);
    // A target that is not found may yet turn up in the browser, on what is then another page.
    isKnown = isEdit(planned) && !planned.problem && !page.snapshot.runsScripts;
    return planned;
  });
}

export function planAction(action: Action, path: string, page: Page | undefined, refs: Refs): Planned {
  if (!page && !isAbsolute(action)) throw failure("no_page");
  if (!page || !needsTarget(action)) return { action, url: addressOf(action, path, page) };
  return planTarget(action, path, new Targets(page, refs), page.snapshot);
}

function addressOf({ url: typed }: Action, path: string, page?: Page): string | undefined {
  if (typed === undefined) return undefined;
  const isRelative = page && RELATIVE.test(typed.trim()) && URL.canParse(typed, page.url);
  return parseAddress(isRelative ? new URL(typed, page.url).href : typed, `${path}.url`).href;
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
