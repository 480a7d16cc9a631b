// What a step seals of each action that was done: enough to do it again on a page that has other refs.

import type { Page, Role, Unit } from "../contract/page.ts";
import type { Planned } from "./plan.ts";
import type { Action } from "./requests.ts";
import { placeOfTarget } from "./targets.ts";

export type PageName = { url: string; title: string };

/** `in` is the text of its row, form or section. `hasNamesakes` says that the name alone does not find it. */
export type TargetName = { role: Role; name: string; in?: string; hasNamesakes?: true };

/** Stored, so it may only gain optional members. A credential that was typed is a handle in `secret`. */
export type DoneAction = Omit<Action, "ref" | "name" | "in"> & {
  /** Its index in the batch. A step that resumes a batch lists only what it did itself. */
  at: number;
  /** The page that it was done on. */
  page?: PageName;
  target?: TargetName;
  onto?: TargetName;
  /** Set if it stopped to wait for an approval. The step that resumes it has no page to name its target by. */
  waits?: true;
};

export const nameOfPage = ({ url, units }: Page): PageName => ({ url, title: units[0]?.name ?? "" });

export function doneAction({ action, unit, onto, url }: Planned, at: number, page?: Page): DoneAction {
  const { ref: _, name, in: __, ...rest } = action;
  const named = (target?: Unit, words?: string): TargetName | undefined =>
    target && page && { role: target.role, ...placeOfTarget(page, action.do, target, words) };
  return { ...rest, url, at, page: page && nameOfPage(page), target: named(unit, name), onto: named(onto) };
}
