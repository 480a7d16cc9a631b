// A page as units: what extraction makes of a snapshot, and what actions and observations work on.

import type { Handle, NodeAction, Snapshot } from "./snapshot.ts";

export type Role =
  | "page"
  | "region"
  | "heading"
  | "text"
  | "link"
  | "form"
  | "textbox"
  | "checkbox"
  | "radio"
  | "select"
  | "option"
  | "button"
  | "table"
  | "row"
  | "cell"
  | "list"
  | "listitem"
  | "alert"
  | "image";

export type UnitState =
  | "disabled"
  | "checked"
  | "selected"
  | "expanded"
  | "required"
  | "invalid"
  | "readonly"
  | "filled"
  | "inert"
  | "invisible";

export type UnitAction = NodeAction;

/** The landmark that a unit lies in. `content` is outside all of them. */
export type Zone = "main" | "content" | "navigation" | "banner" | "footer" | "aside" | "search" | "dialog";

/** One semantic piece of a page. Numbers that point at other units are indexes into `Page.units`. */
export type Unit = {
  role: Role;
  /** The accessible name of a control, image or container; the own text of a heading, text, alert, cell or list item. */
  name: string;
  /** -1 for the page. Always less than the unit's own index. */
  parent: number;
  zone: Zone;
  description?: string;
  /** A control's current value. A password's is never here. */
  value?: string;
  /** A heading's level. */
  level?: number;
  /** The number of an ordered list's item. An insertion renumbers the rest, which is no change to them. */
  ordinal?: number;
  /** A finer role: an input's type, `textarea`, `multiple`, `pre`, `header` on a cell, `ordered`, `frame`, `error`... */
  kind?: string;
  /** Set on `continued` text that follows the piece before it with no space left out between them. */
  isJoined?: boolean;
  states: readonly UnitState[];
  actions: readonly UnitAction[];
  /** A link's absolute URL, or a form's action. */
  destination?: string;
  /**
   * Where a link sits inside its parent's text, in UTF-16 offsets, so that an encoder says the words once.
   * Such links come first among their parent's children.
   */
  span?: [start: number, end: number];
  /** A control's form owner. */
  form?: number;
  /** A form's default button. */
  submitter?: number;
  /** A cell's header cells. */
  headers?: number[];
  /** A cell's place in its table's grid, after spans. */
  column?: number;
  /** What tells it from look-alikes across reloads besides its text and place: an id, or a field's name and fixed value. */
  identity?: string;
  /** The element behind it. Absent on pages that are not HTML. */
  handle?: Handle;
};

export const isField = ({ role }: { role: Role }): boolean =>
  role === "textbox" || role === "checkbox" || role === "radio" || role === "select";

export type Page = {
  readonly url: string;
  readonly status: number;
  /** In reading order, parents first. The first is the page itself, named by its title. */
  readonly units: readonly Unit[];
  /** Facts from the engine, never the page's words: that it seems to need scripts, or what type of file it is. */
  readonly notices: readonly string[];
  readonly snapshot: Snapshot;
};

/** How a page came to be shown. After an `edit` only controls differ, so its units have the indexes that they had. */
export type Cause = "navigation" | "reload" | "edit";

const BRIEF_LENGTH = 60;

/** Shortens a page's words for an error. */
export const brief = (text: string): string =>
  (text.length > BRIEF_LENGTH ? `${text.slice(0, BRIEF_LENGTH)}…` : text).toWellFormed();
