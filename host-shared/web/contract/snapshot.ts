// A page at one moment, as any engine describes it. It is plain data, and everything that an agent reads comes from it.

import type { Document, Element } from "./dom.ts";

/** Names an element to the tab that gave it. It stays the same while the element lives, and no other element gets it. */
export type Handle = number;

export type NodeAction =
  "follow" | "download" | "fill" | "replace" | "press" | "check" | "uncheck" | "select" | "upload" | "submit";

/** A snapshot is never changed once it is given out. The next one may share any part that is still true. */
export type Snapshot = {
  url: string;
  status: number;
  /** Facts from the engine, never the page's words. */
  notices: readonly string[];
  /** Whether the page answers a submission or reports a failure, so that messages are to be expected. */
  isAnswer: boolean;
  runsScripts: boolean;
  /** What is missing or dead because scripts do not run. Absent if the page works without them. */
  needsScripts?: readonly ScriptNeed[];
  /** Where a meta refresh or `Refresh` header leads, and after how long. */
  refresh?: { url: string; seconds: number };
  /** The page's own frame comes first. Give the same array again if only controls have changed, to spare a new reading. */
  frames: readonly FrameSnapshot[];
  /** Every `input`, `button`, `select`, `textarea` and `form`, hidden ones too. */
  controls: ReadonlyMap<Handle, ControlSnapshot>;
  /** What scripts let a widget or a link with no address do. One that is not here is inert. */
  scripted: ReadonlyMap<Handle, readonly NodeAction[]>;
  /** The open dialog that covers the rest of the page. */
  modal?: Handle;
  /** Set in place of frames when the page is not HTML. `text` is absent if the file cannot be read. */
  file?: { name: string; type: string; text?: string };
};

export type ScriptNeed = {
  /** `page`: next to nothing works. `content`: a part that scripts would load. `control`: one that only they can work. */
  kind: "page" | "content" | "control";
  /** The page's own words for it, such as a picker's label, or else its id. Empty for the page. */
  name: string;
};

/** The text of an element's `::before` and `::after`, with `attr()` and counters filled in. */
export type GeneratedText = { before?: string; after?: string };

/** The arrays go by element index. */
export type FrameSnapshot = {
  document: Document;
  handles: Uint32Array;
  /** The bits of `Display`. */
  display: Uint8Array;
  /** By element index. Text that is hidden or unseen is left out. */
  generated?: ReadonlyMap<number, GeneratedText>;
  /** The `iframe` that shows this frame. One that shows none is offered as a link. */
  owner?: Handle;
};

export type ControlSnapshot = {
  /** An input's type after the standard's defaults, a button's `submit`, `reset` or `button`, or else the tag. */
  type: string;
  actions: readonly NodeAction[];
  /** A field's current value, or the names of the chosen files. A password's is left out. */
  value?: string;
  /** Whether a password field holds anything. */
  isFilled?: boolean;
  isChecked?: boolean;
  /** By its own attribute, or a fieldset's. */
  isDisabled?: boolean;
  /** Whether it would take a script that is not running to give it an effect. */
  isInert?: boolean;
  /** A select's list of options. */
  options?: readonly OptionSnapshot[];
  /** Why the last attempt to submit found this control invalid, until it changes. */
  complaint?: string;
  /** A control's form owner. */
  form?: Handle;
  /** A form's default button. */
  submitter?: Handle;
};

export type OptionSnapshot = { handle: Handle; label: string; isSelected: boolean; isDisabled: boolean };

export const handleOf = ({ handles }: FrameSnapshot, { index }: Element): Handle => handles[index] as Handle;

const indexesOf = new WeakMap<Uint32Array, Map<Handle, number>>();

export function elementIn({ document, handles }: FrameSnapshot, handle: Handle): Element | undefined {
  // Handles are often consecutive, and then need no table.
  const guess = handle - (handles[0] as Handle);
  if (handles[guess] === handle) return document.elements[guess];
  const indexes = indexesOf.get(handles) ?? new Map(Array.from(handles, (each, index) => [each, index]));
  indexesOf.set(handles, indexes);
  return document.elements[indexes.get(handle) ?? -1];
}

/** Finds an element in whichever frame has it. */
export function elementOf({ frames }: Snapshot, handle: Handle | undefined): Element | undefined {
  if (handle === undefined) return undefined;
  for (const frame of frames) {
    const element = elementIn(frame, handle);
    if (element) return element;
  }
  return undefined;
}
