// What a session asks of a web engine. An engine owns its pages: nothing above it edits a control or builds a request.

import type { Bytes, Json } from "../../base/values/json.ts";
import type { CredentialKind } from "../../net/secrets/classify.ts";
import type { ApprovedRequest, Wire } from "../../net/wire/wire.ts";
import type { Cause } from "./page.ts";
import type { Handle, Snapshot } from "./snapshot.ts";

/** The name of the engine that runs scripts, where a host has one. */
export const BROWSER = "browser";

export interface Engine {
  /** Sealed with each step, so that a verifier derives it again with an engine of the same name. */
  readonly name: string;
  /** Opens a tab with no page. Its first command is a `navigate`, or a `resume` when an approval outlived its page. */
  open(): Promise<Tab>;
}

/** One page and its history. Calls come one at a time. */
export interface Tab {
  /** Resolves once the page has settled. A command that fails with a `CounterfoilError` leaves the tab usable. */
  act(command: Command, context: ActContext): Promise<ActResult>;
  /** Describes the page. Call it only once a command has reported a change. */
  snapshot(): Promise<Snapshot>;
  /** Pictures what is in view, with secrets masked. A verifier never calls it. */
  screenshot?(): Promise<Screenshot>;
  /** Returns a function that takes back all that was done since, provided nothing was sent. Not every engine can. */
  savepoint?(): () => void;
  /**
   * Only a tab that runs no scripts has this. It returns what was typed into the page, so that a browser can load it
   * again and go on, or undefined if loading it again would repeat a submission.
   */
  handOver?(): readonly TypedField[] | undefined;
  /** The memory that it holds besides its snapshot. */
  readonly keptBytes: number;
  close(): void;
}

export type Screenshot = { type: "image/png" | "image/jpeg"; bytes: Bytes };

/** Where the pointer goes: to the middle of an element, or of that `text` inside it. */
export type Spot = { target: Handle; text?: string };

export const DIRECTIONS = ["down", "up", "top", "bottom"] as const;

/** One action, with its target found. With `file`, the answer to its request is saved there and the page stays. */
export type Command =
  /** To an address that the caller wrote. */
  | { do: "navigate"; url: string; file?: string }
  /** To an address that the page gave. Its refresh, and a link in a file, have no element. */
  | { do: "follow"; target?: Handle; url: string; file?: string }
  /** On a form, a click submits it. */
  | ({ do: "click"; count?: number; file?: string } & Spot)
  | ({ do: "hover" } & Spot)
  | ({ do: "drag"; to: Spot } & Spot)
  /** A `KeyboardEvent.key`, after any modifiers, as in `Control+a`. With no target it goes to what has the focus. */
  | { do: "press"; target?: Handle; key: string }
  /** Scrolls the nearest box that can, from the target outwards, or else the page. `down` and `up` go by one view. */
  | { do: "scroll"; target?: Handle; direction: (typeof DIRECTIONS)[number] }
  /** Answers the open alert, confirm or prompt. */
  | { do: "dialog"; accept: boolean; value?: string }
  /**
   * Reports what the page has done by itself since the last snapshot. With `text`, it first waits a while for the page
   * to show that, case and spacing aside. It does not fail if the text never comes: the caller judges the snapshot.
   */
  | { do: "wait"; text?: string }
  | { do: "back" | "reload" }
  /** Downloads the page itself. */
  | { do: "save"; file?: string }
  /** Sends the request that an earlier command was stopped at, now that it is approved. */
  | { do: "resume"; approved: ApprovedRequest }
  | EditCommand;

export type EditCommand = { target: Handle } & (
  | { do: "fill"; value: string }
  | { do: "fillSecret"; secret: string; kind?: CredentialKind }
  | { do: "replace"; old: string; new: string }
  | { do: "check"; isChecked: boolean }
  | { do: "select"; options: readonly string[] }
  | { do: "upload"; file: string }
);

/** `field` is a key of `fieldsOf`. The edit says how the field ends up, so it can be made on a fresh page. */
export type TypedField = { field: string; label: string; edit: EditCommand };

/** What a tab may use during one command. All that varies must come from here, so that a verifier can repeat it. */
export type ActContext = {
  wire: Wire;
  seed: string;
  /** Returns a control's name as the agent reads it, for errors and approvals. */
  labelOf(control: Handle): string | undefined;
  /** Returns what to store with a request that has to wait for approval. */
  note(): Json;
  /** Call it when a request that the command made is answered. From then on the batch cannot be taken back. */
  onAnswer(): void;
};

export type ActResult = {
  /** How the page now differs, if it does. What scripts did to the same document is a `reload`. */
  change?: Cause;
  /** The address of a place on this same page that a link led to. */
  jumpedTo?: string;
  /** Said to the caller when the result is not simply what was asked for. */
  remark?: string;
};
