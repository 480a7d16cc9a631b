// Running a planned batch against a tab.

import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Json } from "../../base/values/json.ts";
import { isHandle } from "../../base/values/placeholder.ts";
import type { RequestProgress } from "../../net/http/http.ts";
import { kindOfField } from "../../net/secrets/classify.ts";
import type { ApprovedRequest } from "../../net/wire/wire.ts";
import type { Tab, TypedField } from "../contract/engine.ts";
import { needsScripts } from "../contract/needs-scripts.ts";
import type { Page } from "../contract/page.ts";
import type { Handle } from "../contract/snapshot.ts";
import type { ActionReport } from "../observe/index.ts";
import { commandFor } from "./commands.ts";
import { type DoneAction, doneAction } from "./done.ts";
import { type DriverPorts, endsRun, TabDriver } from "./driver.ts";
import { expectText } from "./expect.ts";
import { isLostWithoutScripts, lacksContent, mightWorkWithScripts } from "./move.ts";
import { newsOf, summaryOf } from "./passed.ts";
import { isAbsolute, isEdit, isLink, type Planned } from "./plan.ts";
import type { Action } from "./requests.ts";

export type ActionFailure = { at: number; error: CounterfoilError; progress: RequestProgress };

/** What an approval keeps of its batch. It is stored, so it may only gain optional members. */
export type BatchProgress = {
  /** The results of the actions before the one that asked. */
  reports: ActionReport[];
  /** Those of them whose requests were answered. */
  sent?: number[];
  /** The state that it started in, if the session is still in that. */
  state?: string;
  /** Set if it was a tab in the browser that asked. */
  isInBrowser?: true;
  /** Set if it was a move that asked, and the action is still to be done: what must be typed first. */
  toCarry?: readonly TypedField[];
};

export type BatchPorts = DriverPorts & {
  /** Finds an action's target on the page that the batch has come to. */
  plan(action: Action, at: number): Planned;
  /** Returns the text behind a handle, which is then on record. */
  reveal(handle: string): Promise<string>;
  isBrowser(tab: Tab): boolean;
};

/** Where a batch takes up: after those actions, and with that request if it is approved. */
export type Resumption = { progress: BatchProgress; approved?: ApprovedRequest };

/** With no target, these might have been edits. Any other failure may leave the batch on the wrong page. */
const MAY_STAY = new Set(["click", "press", "hover", "scroll", "download"]);

export class ActionBatch {
  readonly driver: TabDriver;
  /** The failure that the caller is told of. */
  failure?: ActionFailure;
  reports: ActionReport[] = [];
  /** The actions whose requests were answered. */
  sent: number[] = [];
  /** The actions that were done and then taken back. */
  undone: number[] = [];
  done: DoneAction[] = [];
  /** How many pages it has loaded. */
  arrivals = 0;
  readonly #ports: BatchPorts;
  /** The state that it started in, unless its tab can take nothing back. */
  readonly #state?: string;
  /** Forms that did not get an edit meant for them. Undefined stands for one whose form is not known. */
  readonly #spoiled = new Set<Handle | undefined>();
  /** Whether the page is not the one that the next actions were written for. */
  #isAstray = false;
  /** The report that sums up the current page, which needs no summary if it is the last. */
  #summary?: ActionReport;
  #isArriving = false;

  constructor(tab: Tab, ports: BatchPorts, start: { page?: Page; state?: string }) {
    this.driver = new TabDriver(tab, start.page, ports, () => this.progress as unknown as Json);
    this.#ports = ports;
    this.#state = tab.savepoint && start.state;
  }

  async run(plan: readonly Planned[], continues: boolean, resumption?: Resumption): Promise<void> {
    const { driver } = this;
    const { reports = [], sent = [], toCarry } = resumption?.progress ?? {};
    [this.reports, this.sent, driver.toCarry] = [reports.map((report) => ({ ...report })), [...sent], toCarry];
    const restore = resumption ? undefined : driver.savepoint();
    const refused = continues ? -1 : plan.findIndex((planned) => this.#isHopeless(planned));
    for (const [at, planned] of plan.entries()) {
      if (at < reports.length) continue;
      if (isAbsolute(planned.action) && planned.action.do === "navigate") this.#isAstray = false;
      const error = this.failure?.error;
      const stopped = error && (!continues || endsRun(error) || error.code === "expectation_failed");
      if (stopped || at < refused || this.#isAstray) this.reports.push({ do: planned.action.do, outcome: "skipped" });
      else await this.#attempt(planned, at === reports.length ? resumption?.approved : undefined, at === refused);
    }
    if (restore && this.#shouldUndo(continues)) this.#undo(restore);
    else if (this.failure && this.failure.progress !== "not_started" && driver.page) driver.noteEdit();
    await driver.readEdits();
    if (this.#summary) delete this.#summary.detail;
  }

  /** Whether the same call could be made again: nothing has come of this one. */
  get hadNoEffect(): boolean {
    const { cause, hasLeft, answers } = this.driver;
    return !cause && !hasLeft && answers === 0 && this.sent.length === 0;
  }

  get progress(): BatchProgress {
    const { tab, answers, toCarry } = this.driver;
    return {
      reports: this.reports.map((report) => ({ ...report })),
      ...(this.sent.length > 0 && { sent: [...this.sent] }),
      ...(this.#state && answers === 0 && this.sent.length === 0 && { state: this.#state }),
      ...(this.#ports.isBrowser(tab) && { isInBrowser: true }),
      ...(toCarry && !this.#isArriving && { toCarry }),
    };
  }

  /** A batch with such an action is refused before any of it is done. */
  #isHopeless({ problem }: Planned): boolean {
    const { page, mayMove } = this.driver;
    if (!problem || !page) return false;
    if (page.snapshot.runsScripts) return problem.code !== "missing_target";
    return !(mayMove && mightWorkWithScripts(problem, page));
  }

  async #attempt(given: Planned, approved: ApprovedRequest | undefined, isRefused: boolean): Promise<void> {
    const { driver } = this;
    const at = this.reports.length;
    const turn: Turn = { at, planned: given, page: driver.page, answers: driver.answers };
    try {
      if (isRefused) throw given.problem;
      const isMoving = driver.toCarry !== undefined;
      let remark = approved && (await driver.perform({ do: "resume", approved }));
      if (isMoving) await driver.carry();
      if (!approved || isMoving) remark = await this.#do(turn);
      if (turn.isSkipped) return void this.reports.push({ do: given.action.do, outcome: "skipped" });
      await this.#arrive(turn);
      this.#report(turn, remark);
    } catch (error) {
      if (!(error instanceof CounterfoilError)) throw error;
      this.#fail(turn, error);
      await driver.readAfterFailure();
    }
  }

  /** Does an action where it is, or else in the browser if scripts might help. */
  async #do(turn: Turn): Promise<string | undefined> {
    const { driver } = this;
    if (turn.planned.isLate || driver.hasLeft) this.#plan(turn);
    const { page } = driver;
    const { action, problem, unit } = turn.planned;
    if (page?.snapshot.runsScripts && problem?.code === "missing_target") {
      // Scripts may still be drawing it, or have drawn it since the last look.
      await driver.perform({ do: "wait", text: turn.at > 0 ? (action.name ?? action.in) : undefined });
      this.#plan(turn);
    }
    if (page && isLostWithoutScripts(turn.planned, page)) {
      if (await driver.move(`${action.do} needs scripts here`)) this.#plan(turn);
      // The rest of the batch would send its form without the choice.
      else if (unit && isLink(unit) && page.snapshot.needsScripts) throw needsScripts("That link");
    }
    try {
      return await this.#perform(turn);
    } catch (error) {
      const mightHelp = error instanceof CounterfoilError && driver.page && mightWorkWithScripts(error, driver.page);
      if (!mightHelp || !(await driver.move(`${action.do} needs scripts here`))) throw error;
      this.#plan(turn);
      return this.#perform(turn);
    }
  }

  #plan(turn: Turn): void {
    const { action, credential } = turn.planned;
    const planned = this.#ports.plan(action, turn.at);
    turn.planned = { ...planned, credential: planned.credential ?? credential };
  }

  async #perform(turn: Turn): Promise<string | undefined> {
    const { driver } = this;
    [turn.page, turn.answers] = [driver.page, driver.answers];
    if (turn.planned.problem) throw turn.planned.problem;
    turn.isSkipped = this.#dependsOnFailure(turn.planned);
    if (turn.isSkipped) return undefined;
    const planned = { ...turn.planned, action: await this.#revealed(turn.planned) };
    turn.done = doneAction(planned, turn.at, turn.page);
    const remark = await driver.perform(commandFor(planned));
    if (planned.action.text !== undefined) expectText(planned.action.text, driver.page);
    return remark;
  }

  /** Text that was concealed while its field was unknown is put on record only once that field is no credential's. */
  async #revealed({ action, credential }: Planned): Promise<Action> {
    if (credential) return action;
    const { secret, ...rest } = action;
    if (secret !== undefined && isHandle(secret)) return { ...rest, value: await this.#ports.reveal(secret) };
    const plain = { ...action };
    if (action.do === "dialog" && action.value && isHandle(action.value)) {
      // The browser's own dialog is the page's last alert.
      const label = this.driver.page?.units.findLast(({ role }) => role === "alert")?.name;
      if (kindOfField({ type: "text", label }))
        throw failure("unsupported", { feature: "Typing a credential into a prompt" });
      plain.value = await this.#ports.reveal(action.value);
    }
    for (const field of ["old", "new"] as const) {
      const text = action[field];
      if (text !== undefined && isHandle(text)) plain[field] = await this.#ports.reveal(text);
    }
    return plain;
  }

  async #arrive(turn: Turn): Promise<void> {
    const { driver } = this;
    turn.wasAnswered = driver.answers > turn.answers;
    if (!driver.page || driver.page === turn.page || !lacksContent(driver.page)) return;
    this.#isArriving = true;
    await driver.move("this page needs scripts").finally(() => {
      this.#isArriving = false;
    });
  }

  #report({ at, planned, page: before, done, wasAnswered }: Turn, remark: string | undefined): void {
    const { page } = this.driver;
    const report: ActionReport = { do: planned.action.do, outcome: "ok", ...(remark && { detail: remark }) };
    this.reports.push(report);
    if (done) this.done.push(done);
    if (wasAnswered) this.sent.push(at);
    if (!page || page === before) return;
    const hasArrived = !page.snapshot.runsScripts || page.url !== before?.url;
    if (hasArrived) {
      this.arrivals++;
      this.#spoiled.clear();
    }
    const summary = hasArrived ? summaryOf(page, before) : newsOf(page, before);
    if (summary && !remark) report.detail = summary;
    this.#summary = remark ? undefined : report;
  }

  #fail({ at, planned, answers, done }: Turn, error: CounterfoilError): void {
    const { action, unit } = planned;
    // The controls now carry their complaints.
    if (isInvalidForm(error)) this.driver.noteEdit();
    const stated = (error.data.progress as RequestProgress | undefined) ?? "not_started";
    const wasAnswered = this.driver.answers > answers && error.code !== "typed_text_lost";
    const failed: ActionFailure = { at, error, progress: wasAnswered ? "completed" : stated };
    if (!this.failure || endsRun(error)) this.failure = failed;
    if (done && error.code === "approval_required") this.done.push({ ...done, waits: true });
    if (isEdit(planned) || !unit) this.#spoiled.add(formOf(planned));
    const mayStay = isEdit(planned) || action.do === "download" || (!unit && MAY_STAY.has(action.do));
    this.#isAstray = !mayStay || error.code === "typed_text_lost";
    const detail = this.failure === failed ? undefined : error.message;
    this.reports.push({ do: action.do, outcome: "failed", code: error.code, ...(detail && { detail }) });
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
    const { answers, hasLeft, toCarry } = this.driver;
    if (!this.failure || answers > 0 || hasLeft || toCarry) return false;
    const { error, progress } = this.failure;
    if (endsRun(error)) return progress === "not_started";
    return !continues && !isInvalidForm(error) && (progress === "not_started" || error.retryable);
  }

  #undo(restore: () => void): void {
    restore();
    this.undone = this.reports.flatMap(({ outcome }, at) => (outcome === "ok" ? at : []));
    for (const at of this.undone) this.reports[at] = { do: (this.reports[at] as ActionReport).do, outcome: "skipped" };
    // The request that waits holds those edits.
    if (this.failure?.error.code !== "approval_required") this.done = [];
  }
}

/** One action's attempt. `page` and `answers` are as they were just before its command. */
type Turn = {
  at: number;
  planned: Planned;
  page?: Page;
  answers: number;
  done?: DoneAction;
  wasAnswered?: boolean;
  isSkipped?: boolean;
};

const isInvalidForm = ({ code }: CounterfoilError): boolean => code === "invalid_form";
const formOf = ({ unit, control }: Planned): Handle | undefined => control?.form ?? unit?.handle;
