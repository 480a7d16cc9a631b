// A batch's tab and the page that it has come to, which may move from the static engine to the browser.

import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Json } from "../../base/values/json.ts";
import type { Wire } from "../../net/wire/wire.ts";
import type { ActContext, Command, Tab, TypedField } from "../contract/engine.ts";
import { brief, type Cause, isField, type Page } from "../contract/page.ts";
import type { Handle } from "../contract/snapshot.ts";
import { extractPage } from "../extract/index.ts";
import { fieldFor } from "./move.ts";
import { messagesOn } from "./passed.ts";

export type DriverPorts = {
  wire: Wire;
  seed: string;
  /** Opens a tab in the browser, or says why it cannot. Absent where the caller asked for one engine. */
  browser?(): Promise<Tab>;
};

const AFTER_SUBMISSION =
  "This page answered a submission, so it cannot move to the browser. Navigate to its address to load it afresh.";

export const endsRun = ({ code }: CounterfoilError): boolean =>
  code === "approval_required" || code === "approval_stale";

export class TabDriver {
  tab: Tab;
  page: Page | undefined;
  /** How the page differs from the last one that the observer was shown, if it does. */
  cause?: Cause;
  /** Whether the page has changed in more than its controls. */
  hasLeft = false;
  /** The address of a place on this same page that a link led to. */
  jumpedTo?: string;
  /** How many of its requests were answered. */
  answers = 0;
  /** Why it moved to the browser, and what came along. */
  moved?: string;
  /** Why it could not, for the caller. */
  hint?: string;
  /** The typed text that a move has yet to bring along. */
  toCarry?: readonly TypedField[];
  readonly #ports: DriverPorts;
  readonly #note: () => Json;
  #hasEdits = false;

  constructor(tab: Tab, page: Page | undefined, ports: DriverPorts, note: () => Json) {
    this.tab = tab;
    this.page = page;
    this.#ports = ports;
    this.#note = note;
  }

  get mayMove(): boolean {
    return this.#ports.browser !== undefined && this.tab.handOver !== undefined;
  }

  /** Resolves to the tab's remark, if it makes one. */
  async perform(command: Command): Promise<string | undefined> {
    const { change, jumpedTo, remark } = await this.tab.act(command, this.#context());
    if (change === "edit") this.noteEdit();
    else if (change) await this.#read(change);
    this.jumpedTo = jumpedTo ?? this.jumpedTo;
    return remark;
  }

  noteEdit(): void {
    this.#hasEdits = true;
    this.cause ??= "edit";
  }

  /** Scripts may have changed the page though a command failed. */
  async readAfterFailure(): Promise<void> {
    if (!this.page?.snapshot.runsScripts) return;
    // The page may be another tab's, if this one was opened for the command that failed.
    const snapshot = await this.tab.snapshot().catch((error) => {
      if (error?.code !== "no_page") throw error;
    });
    if (snapshot && snapshot !== this.page.snapshot)
      await this.#read(snapshot.url === this.page.url ? "reload" : "navigation");
  }

  /** Edits that did more than change controls are read like a reload, whose units are matched with the earlier ones. */
  async readEdits(): Promise<void> {
    const before = this.page;
    if (!this.#hasEdits || !before) return;
    this.page = extractPage(await this.tab.snapshot(), before);
    if (this.cause !== "navigation" && this.page.snapshot.frames !== before.snapshot.frames) this.cause = "reload";
  }

  /** Returns a function that takes back the edits made since, if the tab can. */
  savepoint(): (() => void) | undefined {
    const [restore, page] = [this.tab.savepoint?.(), this.page];
    if (!restore) return undefined;
    return () => {
      restore();
      [this.page, this.cause, this.#hasEdits] = [page, undefined, false];
    };
  }

  /** Loads the page again in the browser, with what was typed. Resolves to false if it has to stay where it is. */
  async move(why: string): Promise<boolean> {
    const { tab, page } = this;
    if (!this.#ports.browser || !tab.handOver || !page) return false;
    const typed = tab.handOver();
    try {
      const browser = await this.#ports.browser();
      if (!typed) {
        this.hint = AFTER_SUBMISSION;
        return false;
      }
      [this.tab, this.toCarry] = [browser, typed];
      await this.perform({ do: "navigate", url: page.url });
    } catch (error) {
      if (!(error instanceof CounterfoilError) || endsRun(error)) throw error;
      [this.tab, this.toCarry] = [tab, undefined];
      // A host with no browser has no command to give.
      if (error.code !== "unsupported") this.hint = error.message;
      return false;
    }
    // A site shows a message once, so the second load lacks it.
    const lost = messagesOn(page).filter((message) => !messagesOn(this.page).includes(message));
    this.moved = [why, ...lost.map((message) => `before: ${message}`)].join("; ");
    await this.carry();
    if (typed.length > 0) this.moved += "; the typed text came along";
    return true;
  }

  /** Types again what a move has yet to bring. A form must not go on without it, so a field that is gone is a failure. */
  async carry(): Promise<void> {
    for (const typed of this.toCarry ?? []) {
      const target = this.page && fieldFor(typed, this.page);
      if (target === undefined) throw failure("typed_text_lost", { fields: this.#labelsToCarry });
      await this.perform({ ...typed.edit, target }).catch((error) => {
        if (!(error instanceof CounterfoilError) || endsRun(error)) throw error;
        throw failure("typed_text_lost", { fields: this.#labelsToCarry });
      });
      this.toCarry = this.toCarry?.slice(1);
    }
    this.toCarry = undefined;
  }

  get #labelsToCarry(): string[] {
    return [...new Set(this.toCarry?.map(({ label }) => brief(label)))];
  }

  async #read(change: Cause): Promise<void> {
    if (this.cause !== "navigation") this.cause = change;
    [this.jumpedTo, this.hasLeft, this.#hasEdits] = [undefined, true, false];
    if (change === "navigation") this.hint = undefined;
    this.page = extractPage(await this.tab.snapshot());
  }

  #context(): ActContext {
    const { wire, seed } = this.#ports;
    let labels: Map<Handle | undefined, string> | undefined;
    return {
      wire,
      seed,
      labelOf: (control) => {
        labels ??= labelsOn(this.page);
        return labels.get(control);
      },
      note: this.#note,
      onAnswer: () => void this.answers++,
    };
  }
}

const labelsOn = (page?: Page): Map<Handle | undefined, string> =>
  new Map(
    page?.units.filter((unit) => unit.form !== undefined || isField(unit)).map(({ handle, name }) => [handle, name]),
  );
