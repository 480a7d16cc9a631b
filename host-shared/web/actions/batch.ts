// Running a planned batch against a tab.

import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { FieldChange, RequestProgress, WebRequest, WebResponse } from "../../net/http/http.ts";
import type { ApprovedRequest, Wire } from "../../net/wire/wire.ts";
import type { Element } from "../contract/dom.ts";
import type { Page, Source, Unit } from "../contract/page.ts";
import type { ActionReport, Cause } from "../observe/index.ts";
import { edit } from "../static/edits.ts";
import {
  activate,
  type Controls,
  linkRequest,
  pressEnter,
  type SubmitOutcome,
  staysOnPage,
} from "../static/forms/index.ts";
import { addressed, arrive, revisit, type Tab } from "../static/tab.ts";
import { credentialOf } from "./credential-field.ts";
import { isEdit, isLink, type Planned } from "./plan.ts";

/** After these a browser stays where it is. */
const NO_CONTENT = new Set([204, 205]);

export type ActionFailure = { at: number; error: CounterfoilError; progress: RequestProgress };

/** What an approval keeps of its batch: the results of the actions before the one that asked, and its page's state. */
export type BatchProgress = { reports: ActionReport[]; state?: string };

export type BatchPorts = { wire: Wire; seed: string };

export class ActionBatch {
  tab: Tab | undefined;
  /** How the tab's page differs from the one that the batch started on, if it does. */
  cause?: Cause;
  /** The address of a place on this same page that a link led to. */
  jumpedTo?: string;
  /** The failure that the caller is told of. */
  failure?: ActionFailure;
  reports: ActionReport[] = [];
  readonly #wire: Wire;
  readonly #seed: string;
  readonly #state?: string;
  readonly #savepoints = new Map<Controls, () => void>();
  /** Forms that did not get an edit meant for them. Null stands for one whose form is not known. */
  readonly #spoiled = new Set<Element | null>();
  #answers = 0;

  constructor(tab: Tab | undefined, { wire, seed }: BatchPorts, state?: string) {
    this.tab = tab;
    this.#wire = wire;
    this.#seed = seed;
    this.#state = state;
  }

  /** Runs the actions in order. With `approved`, it takes up at the action that asked, whose request is sent as stored. */
  async run(plan: readonly Planned[], continues: boolean, approved?: ApprovedRequest): Promise<void> {
    if (approved) this.reports = [...(approved.note as BatchProgress).reports];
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
    if (this.#shouldUndo(continues)) this.#undo();
    else if (this.failure && this.failure.progress !== "not_started" && this.tab) this.cause ??= "edit";
    if (this.cause === "edit" && this.tab) this.tab = { ...this.tab, page: this.tab.page.reread() };
  }

  /** Whether the same call could be made again: nothing has come of this one. */
  get hadNoEffect(): boolean {
    return !this.cause && this.#answers === 0;
  }

  async #attempt(planned: Planned, isLast: boolean, approved?: ApprovedRequest): Promise<void> {
    const { action, unit } = planned;
    const { tab } = this;
    const answersBefore = this.#answers;
    try {
      const remark = await (approved ? this.#send(approved.request, approved.path) : this.#perform(planned));
      // Only the last page is observed, so this is all that the caller hears of the others.
      const passed = !isLast && this.tab !== tab ? summaryOf(this.#page) : undefined;
      const detail = remark ?? passed;
      this.reports.push({ do: action.do, outcome: "ok", ...(detail && { detail }) });
    } catch (error) {
      if (!(error instanceof CounterfoilError)) throw error;
      const stated = (error.data.progress as RequestProgress | undefined) ?? "not_started";
      const failed: ActionFailure = {
        at: this.reports.length,
        error,
        progress: this.#answers > answersBefore ? "completed" : stated,
      };
      if (!this.failure || endsRun(error)) this.failure = failed;
      if (isEdit(planned) || !unit) this.#spoiled.add(unit?.source ? formOf(unit.source) : null);
      const detail = this.failure === failed ? undefined : error.message;
      this.reports.push({ do: action.do, outcome: "failed", code: error.code, ...(detail && { detail }) });
    }
  }

  async #perform(planned: Planned): Promise<string | undefined> {
    const { action, unit, url, problem } = planned;
    if (problem) throw problem;
    const file = action.do === "download" ? action.file : undefined;
    if (url !== undefined) return this.#send(addressed(url), file);
    if (!unit) return this.#revisit(action.do === "back");
    if (unit.role === "page") return this.#downloadPage(file);
    if (isLink(unit) || !unit.source) return this.#follow(unit, file);

    const { controls } = unit.source;
    if (!this.#savepoints.has(controls)) this.#savepoints.set(controls, controls.savepoint());
    const presses = action.do === "press" || unit.role === "button" || unit.role === "form";
    if (presses && action.do !== "upload") return this.#press(planned, unit.source, file);
    const remark = await edit(action, unit.source, this.#wire, credentialOf(unit));
    this.cause = "edit";
    return remark;
  }

  async #follow({ source, destination }: Unit, file?: string): Promise<string | undefined> {
    const { url: from, referrerPolicy } = this.#page;
    const request = source ? linkRequest(source, referrerPolicy) : addressed(destination ?? from);
    if (file === undefined && staysOnPage(request.url, from)) {
      this.jumpedTo = request.url;
      return "a place on this page";
    }
    return this.#send({ ...request, from }, file);
  }

  async #press(planned: Planned, source: Source, file?: string): Promise<string | undefined> {
    const page = this.#page;
    const context = { seed: this.#seed, referrerPolicy: page.referrerPolicy, labelOf: labelsOn(page) };
    let outcome: SubmitOutcome;
    try {
      outcome = await (planned.action.do === "press" ? pressEnter : activate)(source, context);
    } catch (error) {
      // The controls now carry their complaints.
      if (isInvalidForm(error)) this.cause = "edit";
      throw error;
    }
    if ("request" in outcome) return this.#send({ ...outcome.request, from: page.url }, file, outcome.changes);
    if (!isEdit(planned)) throw failure("not_submitted", { reason: outcome.nothing });
    this.cause = "edit";
    return outcome.nothing;
  }

  #downloadPage(file?: string): Promise<string | undefined> {
    const { url } = this.#page;
    if (!this.tab?.visits.at(-1)?.isRepeatable) throw failure("not_repeatable", { url });
    return this.#send({ ...addressed(url), from: url }, file);
  }

  /** Loads the answer to a request into the tab, or with `file` saves it. */
  async #send(request: WebRequest, file?: string, changes?: FieldChange[]): Promise<string | undefined> {
    if (file !== undefined) {
      const { path, bytes, status } = await this.#wire.download(request, file, this.#note);
      this.#answers++;
      return `HTTP ${status}, saved ${bytes} bytes as ${path}`;
    }
    const response = await this.#fetch(request, changes);
    const { status } = response;
    if (this.tab && request.from && NO_CONTENT.has(status)) return `HTTP ${status}, so the page stays`;
    const isSamePage = response.method === "GET" && response.url === this.tab?.page.url;
    const visits = this.tab?.visits ?? [];
    this.#enter(await arrive(response, isSamePage ? visits.slice(0, -1) : visits, this.#fetch), "navigation");
    return undefined;
  }

  async #revisit(goesBack: boolean): Promise<undefined> {
    const visits = this.tab?.visits ?? [];
    const tab = await revisit(goesBack ? visits.slice(0, -1) : visits, this.#fetch, goesBack);
    this.#enter(tab, goesBack ? "navigation" : "reload");
  }

  #enter(tab: Tab, cause: Cause): void {
    this.tab = tab;
    this.cause = cause;
    this.jumpedTo = undefined;
  }

  readonly #fetch = async (request: WebRequest, changes?: FieldChange[]): Promise<WebResponse> => {
    const response = await this.#wire.fetch(request, changes, this.#note);
    this.#answers++;
    return response;
  };

  /** A form is never sent without an edit that was meant for it. */
  #dependsOnFailure(planned: Planned): boolean {
    const { unit } = planned;
    if (!unit?.source || isEdit(planned) || isLink(unit)) return false;
    return this.#spoiled.has(null) || this.#spoiled.has(formOf(unit.source));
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

  #undo(): void {
    for (const undo of this.#savepoints.values()) undo();
    this.cause = undefined;
    this.reports = this.reports.map((report) =>
      report.outcome === "ok" ? { do: report.do, outcome: "skipped" } : report,
    );
  }

  get #page(): Page {
    return (this.tab as Tab).page;
  }

  get #note(): BatchProgress {
    return { reports: [...this.reports], ...(this.#state && this.#answers === 0 && { state: this.#state }) };
  }
}

const endsRun = ({ code }: CounterfoilError): boolean => code === "approval_required" || code === "approval_stale";
const isInvalidForm = (error: unknown): boolean => error instanceof CounterfoilError && error.code === "invalid_form";
const formOf = ({ element, controls }: Source): Element =>
  element.tag === "form" ? element : (controls.ownerOf(element) ?? element);

function summaryOf({ status, units }: Page): string {
  const alerts = units.filter(({ role }) => role === "alert").map(({ name }) => name);
  return [`HTTP ${status}`, ...alerts.slice(0, 2)].join(": ");
}

function labelsOn({ units }: Page): (control: Element) => string | undefined {
  let names: Map<Element | undefined, string> | undefined;
  return (control) => {
    names ??= new Map(
      units.filter(({ form }) => form !== undefined).map(({ source, name }) => [source?.element, name]),
    );
    return names.get(control);
  };
}
