// When a page that was read statically should move to the browser, and how its typed text goes along.

import type { CounterfoilError } from "../../base/errors/error.ts";
import { withoutFragment } from "../../base/web-url.ts";
import { attribute, hasScripts } from "../contract/dom.ts";
import type { TypedField } from "../contract/engine.ts";
import { fieldsOf } from "../contract/field-keys.ts";
import { isNeedsScripts } from "../contract/needs-scripts.ts";
import { isField, type Page } from "../contract/page.ts";
import { elementOf, type Handle } from "../contract/snapshot.ts";
import { isEdit, type Planned } from "./plan.ts";

const hasIdleScripts = ({ snapshot }: Page): boolean =>
  !snapshot.runsScripts && snapshot.frames.some(({ document }) => hasScripts(document));

/** Whether the page is a shell, or some of its content waits on a script. */
export const lacksContent = ({ snapshot }: Page): boolean =>
  snapshot.needsScripts?.some(({ kind }) => kind !== "control") ?? false;

/** Whether scripts might let an action succeed that has failed without them. */
export function mightWorkWithScripts(error: CounterfoilError, page: Page): boolean {
  if (isNeedsScripts(error)) return !page.snapshot.runsScripts;
  return ["missing_target", "not_actionable", "not_submitted"].includes(error.code) && hasIdleScripts(page);
}

/** Whether an action would seem to work and do nothing, as the items and the search box of a drawn list do. */
export function isLostWithoutScripts(planned: Planned, page: Page): boolean {
  const { unit, control } = planned;
  if (!unit || planned.action.do === "download") return false;
  const element = elementOf(page.snapshot, unit.handle);
  const isUnsent =
    control && isField(unit) && isEdit(planned) && (control.isInert || !(element && attribute(element, "name")));
  return Boolean(isUnsent || leadsNowhere(unit.destination, page)) && hasIdleScripts(page);
}

function leadsNowhere(url: string | undefined, page: Page): boolean {
  if (!url?.includes("#") || withoutFragment(url) !== withoutFragment(page.url)) return false;
  // An empty fragment is a script's link, and one that starts like a path is a script's route.
  return /^(?:$|[/!])/.test(url.slice(url.indexOf("#") + 1));
}

/** Finds a typed field on the browser's page. Scripts may have hidden it behind an editor with the same label. */
export function fieldFor({ field, label }: TypedField, { snapshot, units }: Page): Handle | undefined {
  const same = fieldsOf(snapshot).get(field);
  const shown = units.filter(isField);
  if (same !== undefined && shown.some(({ handle }) => handle === same)) return same;
  const [named, ...others] = shown.filter(({ name }) => label !== "" && name === label);
  return named && others.length === 0 ? named.handle : same;
}
