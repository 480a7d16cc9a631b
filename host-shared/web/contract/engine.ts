// What a session asks of a web engine. An engine owns its pages: nothing above it edits a control or builds a request.

import type { Json } from "../../base/values/json.ts";
import type { CredentialKind } from "../../net/secrets/classify.ts";
import type { ApprovedRequest, Wire } from "../../net/wire/wire.ts";
import type { Cause } from "./page.ts";
import type { Handle, Snapshot } from "./snapshot.ts";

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
  /** Returns a function that takes back all that was done since, provided nothing was sent. Not every engine can. */
  savepoint?(): () => void;
  /** The memory that it holds besides its snapshot. */
  readonly keptBytes: number;
  close(): void;
}

/** One action, with its target found. With `file`, the answer to its request is saved there and the page stays. */
export type Command =
  /** To an address that the caller wrote. */
  | { do: "navigate"; url: string; file?: string }
  /** To an address that the page gave. Its refresh, and a link in a file, have no element. */
  | { do: "follow"; target?: Handle; url: string; file?: string }
  /** On a form, a click submits it. */
  | { do: "click"; target: Handle; file?: string }
  | { do: "press"; target: Handle; key: "Enter" }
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
  /** How the page now differs, if it does. */
  change?: Cause;
  /** The address of a place on this same page that a link led to. */
  jumpedTo?: string;
  /** Said to the caller when the result is not simply what was asked for. */
  remark?: string;
};
