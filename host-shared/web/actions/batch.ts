// Running a planned batch against a tab.

import { CounterfoilError } from "../../base/errors/error.ts";
import type { RequestProgress } from "../../net/http/http.ts";
import type { ApprovedRequest, Wire } from "../../net/wire/wire.ts";
import type { ActContext, Command, Tab } from "../contract/engine.ts";
import type { Cause, Page } from "../contract/page.ts";
import type { Handle } from "../contract/snapshot.ts";
import { extractPage } from "../extract/index.ts";
import type { ActionReport } from "../observe/index.ts";
import { expectText } from "./expect.ts";
import { commandFor, isEdit, isLink, type Planned } from "./plan.ts";

export type ActionFailure = { at: number; error: CounterfoilError; progress: RequestProgress };

/** What an approval keeps of its batch: the results of the actions before the one that asked, and its page's state. */
export type BatchProgress = { reports: ActionReport[]; state?: string };

export type BatchPorts = { wire: Wire; seed: string };

/** The page that a batch was planned on, and its state. */
type BatchStart = { page?: Page; state?: string };

export class ActionBatch {
  /** The page that the batch has come to. */
  page: Page | undefined;
  /** How that page differs from the one that the batch started on, if it does. */
  cause?: Cause;
  /** The address of a place on this same page that a link led to. */
  jumpedTo?: string;
  /** The failure that the caller is told of. */
  failure?: ActionFailure;
  reports: ActionReport[] = [];
  readonly #tab: Tab;
  readonly #ports: BatchPorts;
  readonly #start: BatchStart;
  /** Forms that did not get an edit meant for them. Undefined stands for one whose form is not known. */
  readonly #spoiled = new Set<Handle | undefined>();
  #answers = 0;

  constructor(tab: Tab, ports: BatchPorts, start: BatchStart) {
    this.page = start.page;
    this.#tab = tab;
    this.#ports = ports;
    this.#start = start;
  }

  /** Runs the actions in order. With `approved`, it takes up at the action that asked, whose request is sent as stored. */
  async run(plan: readonly Planned[], continues: boolean, approved?: ApprovedRequest): Promise<void> {
    if (approved) this.reports = [...(approved.note as BatchProgress).reports];
    const restore = this.#tab.savepoint?.();
    const first = this.reports.length;
    const refused = continues ? -1 : plan.findIndex(({ problem }) => problem);
    for (const [at, planned] of plan.entries()) {
      if (at < first) continue;
      const stopped = this.failure && (!continues || endsRun(this.failure.error));
      if (stopped || at < refused || this.#dependsOnFailure(planned)) {
        this.reports.push({ do: planned.action.do, outcome: "skipped" });
      } else {
        await this.#attempt(planned, at === plan.length - 1, at === first ? approved : undefined);
      }
    }
    if (restore && this.#shouldUndo(continues)) this.#undo(restore);
    else if (this.failure && this.failure.progress !== "not_started" && this.page) this.cause ??= "edit";
    if (this.cause === "edit" && this.page) await this.#readEdits(this.page);
  }

  /** Takes in what the page has done by itself. */
  async catchUp(): Promise<void> {
    await this.#perform({ do: "wait" });
    if (this.cause === "edit" && this.page) await this.#readEdits(this.page);
  }

  /** Whether the same call could be made again: nothing has come of this one. */
  get hadNoEffect(): boolean {
    return !this.cause && this.#answers === 0;
  }

  async #attempt(planned: Planned, isLast: boolean, approved?: ApprovedRequest): Promise<void> {
    const { action, unit } = planned;
    const before = this.page;
    const answersBefore = this.#answers;
    try {
      const remark = await this.#perform(approved ? { do: "resume", approved } : commandFor(planned));
      if (action.text !== undefined) expectText(action.text, this.page);
      // Only the last page is observed, so this is all that the caller hears of the others.
      const passed = !isLast && this.page && this.page !== before ? summaryOf(this.page) : undefined;
      const detail = remark ?? passed;
      this.reports.push({ do: action.do, outcome: "ok", ...(detail && { detail }) });
    } catch (error) {
      if (!(error instanceof CounterfoilError)) throw error;
      // The controls now carry their complaints.
      if (isInvalidForm(error)) this.cause ??= "edit";
      const stated = (error.data.progress as RequestProgress | undefined) ?? "not_started";
      const failed: ActionFailure = {
        at: this.reports.length,
        error,
        progress: this.#answers > answersBefore ? "completed" : stated,
      };
      if (!this.failure || endsRun(error)) this.failure = failed;
      if (isEdit(planned) || !unit) this.#spoiled.add(formOf(planned));
      const detail = this.failure === failed ? undefined : error.message;
      this.reports.push({ do: action.do, outcome: "failed", code: error.code, ...(detail && { detail }) });
    }
  }

  async #perform(command: Command): Promise<string | undefined> {
    const { change, jumpedTo, remark } = await this.#tab.act(command, this.#context());
    if (change === "edit") this.cause ??= change;
    else if (change) {
      if (this.cause !== "navigation") this.cause = change;
      this.jumpedTo = undefined;
      this.page = extractPage(await this.#tab.snapshot());
    }
    this.jumpedTo = jumpedTo ?? this.jumpedTo;
    return remark;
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
      note: () => this.#note,
      onAnswer: () => void this.#answers++,
    };
  }

  /** Edits that did more than change controls are read like a reload, whose units are matched with the earlier ones. */
  async #readEdits(before: Page): Promise<void> {
    this.page = extractPage(await this.#tab.snapshot(), before);
    if (this.page.snapshot.frames !== before.snapshot.frames) this.cause = "reload";
  }

  /** A form is never sent without an edit that was meant for it. */
  #dependsOnFailure(planned: Planned): boolean {
    const { unit } = planned;
    if (unit?.handle === undefined || isEdit(planned) || isLink(unit)) return false;
    return this.#spoiled.has(undefined) || this.#spoiled.has(formOf(planned));
  }

  /**
   * Edits are taken back when the same batch is the natural thing to send next. They stay when the form only needs
   * correcting, and when its request may have arrived: the new state then keeps a blind retry from sending it twice.
   */
  #shouldUndo(continues: boolean): boolean {
    if (!this.failure || this.#answers > 0) return false;
    const { error, progress } = this.failure;
    if (endsRun(error)) return progress === "not_started";
    return !continues && !isInvalidForm(error) && (progress === "not_started" || error.retryable);
  }

  #undo(restore: () => void): void {
    restore();
    this.page = this.#start.page;
    this.cause = undefined;
    this.reports = this.reports.map((report) =>
      report.outcome === "ok" ? { do: report.do, outcome: "skipped" } : report,
    );
  }

  get #note(): BatchProgress {
    const { state } = this.#start;
    return { reports: [...this.reports], ...(state && this.#answers === 0 && { state }) };
  }
}

const endsRun = ({ code }: CounterfoilError): boolean => code === "approval_required" || code === "approval_stale";
const isInvalidForm = ({ code }: CounterfoilError): boolean => code === "invalid_form";
const formOf = ({ unit, control }: Planned): Handle | undefined => control?.form ?? unit?.handle;

function summaryOf({ status, units }: Page): string {
  const alerts = units.filter(({ role }) => role === "alert").map(({ name }) => name);
  return [`HTTP ${status}`, ...alerts.slice(0, 2)].join(": ");
}

const labelsOn = (page?: Page): Map<Handle | undefined, string> =>
  new Map(page?.units.filter(({ form }) => form !== undefined).map(({ handle, name }) => [handle, name]));
