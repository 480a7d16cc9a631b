// A browser's tab as a session sees it. Live or verifying, it knows only what was sealed, so the two cannot differ.

import { errorOf } from "../../base/errors/failure.ts";
import type { Fault } from "../../base/values/entry.ts";
import { type Bytes, decodeJson } from "../../base/values/json.ts";
import type { PlaybackWire } from "../../net/wire/playback.ts";
import { type ActContext, type ActResult, BROWSER, type Command, type Engine, type Tab } from "../contract/engine.ts";
import type { Cause } from "../contract/page.ts";
import type { Snapshot } from "../contract/snapshot.ts";
import { failure } from "./errors.ts";
import { applyChanges, type PageFacts, type Row, type RowChange, snapshotOf } from "./rows.ts";

/** What a browser made of one command. It is stored, so it may only gain optional members. */
export type TabAnswer = {
  remark?: string;
  jumpedTo?: string;
  error?: Fault;
  /** Whether a request that the command made was answered. */
  wasAnswered?: true;
  /** Set if the page differs from the last one sealed. `isNew` says that it is another document. */
  page?: PageFacts & { isNew?: true; rows: RowChange[] };
};

/** Resolves to the sealed bytes of a `TabAnswer`. */
export type Perform = (command: Command, context: ActContext) => Promise<Bytes>;

/** About what a row takes in memory. */
const BYTES_PER_ROW = 200;

export class SealedTab implements Tab {
  readonly #perform: Perform;
  #facts?: PageFacts;
  #rows: Row[] = [];
  #snapshot?: Snapshot;
  /** How the page differs from the last snapshot that was asked for. A command that fails can change it too. */
  #unseen?: Cause;

  constructor(perform: Perform) {
    this.#perform = perform;
  }

  async act(command: Command, context: ActContext): Promise<ActResult> {
    const sealed = await this.#perform(command, context);
    const { remark, jumpedTo, error, wasAnswered, page } = decodeJson<TabAnswer>(sealed);
    if (wasAnswered) context.onAnswer();
    if (page) {
      const { isNew, rows, ...facts } = page;
      this.#facts = facts;
      this.#rows = applyChanges(this.#rows, rows);
      this.#snapshot = undefined;
      this.#unseen = isNew && command.do !== "reload" ? "navigation" : (this.#unseen ?? "reload");
    }
    if (error) throw errorOf(error);
    return { change: this.#unseen, jumpedTo, remark };
  }

  async snapshot(): Promise<Snapshot> {
    if (!this.#facts) throw failure("no_page");
    this.#unseen = undefined;
    this.#snapshot ??= snapshotOf(this.#facts, this.#rows);
    return this.#snapshot;
  }

  get keptBytes(): number {
    return this.#rows.length * BYTES_PER_ROW;
  }

  close(): void {
    this.#rows = [];
  }
}

/** The browser engine of a verifier, whose wire has every answer. */
export const sealedBrowser: Engine = {
  name: BROWSER,
  open: async () => new SealedTab((command, { wire }) => (wire as PlaybackWire).tab(command.do)),
};
