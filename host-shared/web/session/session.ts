// One caller's tab and what it has been shown. Running and verifying both go through here, so they cannot differ.

import type { BatchOutcome } from "../../base/errors/actions.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import { parseAddress } from "../../base/text/url.ts";
import { isObject, type Json } from "../../base/values/json.ts";
import type { ApprovedRequest, Wire } from "../../net/wire/wire.ts";
import { ActionBatch, type ActionFailure, type BatchPorts, type BatchProgress } from "../actions/batch.ts";
import type { DoneAction } from "../actions/done.ts";
import { type Planned, planAction, planBatch } from "../actions/plan.ts";
import { type Action, type ActRequest, LATEST_STATE, parseAct, parseObserve, parseOpen } from "../actions/requests.ts";
import type { Refs } from "../actions/targets.ts";
import { BROWSER, type Engine, type Tab } from "../contract/engine.ts";
import { needsScripts } from "../contract/needs-scripts.ts";
import type { Page } from "../contract/page.ts";
import {
  type ActionReport,
  DEFAULT_BUDGET,
  estimator,
  type Observation,
  Observer,
  type ObserverOptions,
} from "../observe/index.ts";
import { Extractions } from "../rows/extraction.ts";
import { parseExtract } from "../rows/request.ts";
import { beforeStart, folderNotice, refuseCredential, withFoldersChecked } from "./checks.ts";
import { placeOf } from "./fragment.ts";
import type { SessionHost } from "./host-answers.ts";
import { type Numbering, nameOfSession } from "./numbering.ts";
import { SessionRefs } from "./refs.ts";
import { SessionTabs } from "./tabs.ts";

/** About what a unit and its nodes take in memory, for weighing bytes against units. */
const BYTES_PER_UNIT = 500;
/** Set aside from the budget for the lines that say how a batch failed, besides the error's own words. */
const FAILURE_TOKENS = 60;
const USABLE_STATES = 64;
/** A batch that loads this many pages is a whole task. With no goal and no budget, its last page gets only a glance. */
const TASK_PAGES = 4;
const GLANCE_TOKENS = 100;

export type ObserverSettings = Pick<ObserverOptions, "core" | "tokenizer" | "weights">;
export type WebCall = { action: string; request: Json; dappId?: string };
export type SessionPorts = { wire: Wire; seed: string; numbering: Numbering; host: SessionHost };

export class Session {
  readonly refs: SessionRefs = new SessionRefs();
  /** Given with the first page. */
  number?: number;
  /** Its effects so far. */
  steps = 0;
  /** The actions of its last effect. */
  done: DoneAction[] = [];
  readonly #settings: ObserverSettings;
  readonly #firstEngine: string;
  readonly #tabs: SessionTabs;
  readonly #extractions = new Extractions();
  #open?: { page: Page; observer: Observer };
  /** False once the caller has asked for the static engine by name. */
  #mayMove = true;
  /** Earlier states that a batch may still name: it only needs correcting, or only scripts have changed the page. */
  #stillUsable: string[] = [];
  /** A batch that stopped to wait on a later page. If it is sent again meanwhile, it takes up there. */
  #waiting?: { request: ActRequest; plan: Planned[]; progress: BatchProgress };

  constructor(engine: Engine, settings: ObserverSettings) {
    this.#firstEngine = engine.name;
    this.#tabs = new SessionTabs(engine);
    this.#settings = settings;
  }

  get page(): Page | undefined {
    return this.#open?.page;
  }

  /** The name of its tab's engine. */
  get engineName(): string {
    return this.#tabs.isBrowser() ? BROWSER : this.#firstEngine;
  }

  /** What it retains, in units. */
  get size(): number {
    const { page } = this;
    const keptBytes = this.#tabs.current?.keptBytes ?? 0;
    const elements = page?.snapshot.frames[0]?.document.elements.length ?? 0;
    return Math.max(page?.units.length ?? 0, elements) + Math.ceil(keptBytes / BYTES_PER_UNIT);
  }

  async perform(call: WebCall, world: SessionPorts): Promise<Observation> {
    this.steps++;
    this.done = [];
    try {
      if (call.action === "web.open") return await this.#openUrl(call, world);
      if (call.action === "web.extract") return await this.#extract(call, world);
      return await (call.action === "web.act" ? this.#act(call, world) : this.#observe(call, world));
    } finally {
      this.#tabs.closeOthers();
    }
  }

  /** What `perform` would make of a batch, or undefined if it would refuse the whole. It leaves no trace. */
  preview(request: ActRequest): Planned[] | undefined {
    const waiting = this.#waiting;
    // A repeat must be concealed as its first call was, to be recognised.
    if (waiting && targetsOf(waiting.request) === targetsOf(request)) return waiting.plan;
    try {
      return this.#plan(request, false);
    } catch (error) {
      if (error instanceof CounterfoilError) return undefined;
      throw error;
    }
  }

  close(): void {
    this.#open?.observer.close();
    this.#tabs.close();
  }

  get #label(): { engine?: string } {
    return this.engineName === BROWSER ? { engine: BROWSER } : {};
  }

  #newBatch(tab: Tab, world: SessionPorts, { dappId }: WebCall, mayMove: boolean): ActionBatch {
    const { wire, seed, host, numbering } = world;
    // Refs belong to the observer, which is shown a page on the way only if one is needed there.
    const observer = (): Observer => this.#show(batch, world, true);
    const refs: Refs = { locate: (ref) => observer().locate(ref), refOf: (index) => observer().refOf(index) };
    const plan = (action: Action, at: number): Planned => {
      const planned = this.refs.during(numbering, () => planAction(action, `actions[${at}]`, batch.driver.page, refs));
      if (dappId !== undefined) refuseCredential(planned);
      return planned;
    };
    const ports: BatchPorts = {
      ...{ wire, seed, plan, reveal: host.typed },
      isBrowser: (each) => this.#tabs.isBrowser(each),
      browser: mayMove ? () => this.#tabs.of(true, host) : undefined,
    };
    const batch = new ActionBatch(tab, ports, { page: this.page, state: this.#open?.observer.state });
    return batch;
  }

  async #observe(call: WebCall, world: SessionPorts): Promise<Observation> {
    const { session: _, screenshot, ...request } = parseObserve(call.request);
    const { page, observer } = this.#opened;
    const tab = this.#tabs.current as Tab;
    if (screenshot && !page.snapshot.runsScripts) {
      throw needsScripts("A screenshot", 'Open the page with engine "browser".');
    }
    // A cursor reads on in the snapshot that it came from.
    const report = request.cursor === undefined ? await this.#catchUp(call, world) : undefined;
    const image = screenshot && { screenshot: await world.host.screenshot(tab) };
    return {
      ...this.refs.during(world.numbering, () => observer.observe({ ...request, report, ...this.#label })),
      ...image,
    };
  }

  /** Takes in what the page's scripts have done since the last reply. */
  async #catchUp(call: WebCall, world: SessionPorts): Promise<ActionReport[] | undefined> {
    const { page, observer } = this.#opened;
    if (!page.snapshot.runsScripts) return undefined;
    const tab = this.#tabs.current as Tab;
    const batch = this.#newBatch(tab, world, call, false);
    const detail = await batch.driver.perform({ do: "wait" });
    await batch.driver.readEdits();
    const usable = [...new Set([...this.#stillUsable, observer.state ?? ""])].slice(-USABLE_STATES);
    const hasNavigated = batch.driver.cause === "navigation";
    this.#show(batch, world);
    if (!hasNavigated) this.#stillUsable = usable;
    return detail ? [{ do: "wait", outcome: "ok", detail }] : undefined;
  }

  async #extract(call: WebCall, world: SessionPorts): Promise<Observation> {
    const request = parseExtract(call.request);
    const { observer } = this.#opened;
    if (request.cursor === undefined) await this.#catchUp(call, world);
    return this.#extractions.run(request, {
      wire: world.wire,
      tokenizer: this.#settings.tokenizer ?? estimator,
      now: () => ({ page: this.#opened.page, state: observer.state ?? "", ...this.#label }),
      locate: (ref) => this.refs.during(world.numbering, () => observer.locate(ref)),
      click: async (index, approved) => {
        const click = (): Planned[] =>
          this.#plan({ state: LATEST_STATE, actions: [{ do: "click", ref: observer.refOf(index) }] }, true);
        const plan: Planned[] = approved ? [{ action: { do: "click" } }] : this.refs.during(world.numbering, click);
        const batch = this.#newBatch(this.#tabs.current as Tab, world, call, this.#mayMove);
        await batch.run(plan, false, approved && { progress: progressOf(approved) as BatchProgress, approved });
        await this.#finish(batch, world);
        this.#show(batch, world);
        if (batch.failure) throw batch.failure.error;
      },
    });
  }

  async #openUrl(call: WebCall, world: SessionPorts): Promise<Observation> {
    const { url, session: _, engine = "auto", ...view } = parseOpen(call.request);
    const planned: Planned = { action: { do: "navigate", url }, url: parseAddress(url).href };
    if (call.dappId !== undefined) refuseCredential(planned);
    const approved = await world.wire.approved();
    const progress = progressOf(approved);
    const inBrowser = this.#firstEngine !== BROWSER && (engine === BROWSER || progress?.isInBrowser === true);
    const batch = this.#newBatch(await this.#tabs.of(inBrowser, world.host), world, call, engine === "auto");
    await batch.run([planned], false, progress && { progress, approved });
    const error = batch.failure?.error;
    // A browser holds the request that waits, so its tab has to stay.
    const isHolding =
      error?.code === "approval_required" && batch.driver.page?.snapshot.runsScripts && batch.driver.cause;
    if (error && !isHolding) throw error;

    this.#mayMove = engine === "auto";
    await this.#finish(batch, world);
    const observer = this.#show(batch, world);
    if (error) throw error;
    return this.refs.during(world.numbering, () =>
      observer.observe({ ...view, report: moveOf(batch), ...this.#label }),
    );
  }

  async #act(call: WebCall, world: SessionPorts): Promise<Observation> {
    const { request: given, dappId } = call;
    const byDApp = dappId !== undefined;
    // A dApp's calls are serial and its sessions are its own, so the page cannot have changed under it.
    const request = beforeStart(() => parseAct(byDApp && isObject(given) ? { state: LATEST_STATE, ...given } : given));
    const approved = this.#stillMeant(request, await world.wire.approved());
    const isRepeat = JSON.stringify(this.#waiting?.request) === JSON.stringify(request);
    const progress = progressOf(approved) ?? (isRepeat ? this.#waiting?.progress : undefined);
    const planned = beforeStart(() => {
      // The page that the rest of the batch will meet is not here yet.
      const all = progress
        ? request.actions.map((action): Planned => ({ action, isLate: true }))
        : this.refs.during(world.numbering, () => this.#plan(request, true));
      if (byDApp) all.forEach(refuseCredential);
      return all;
    });
    const plan = progress ? planned : await withFoldersChecked(planned, world.host);

    const since = this.#open?.observer.state;
    const tab = await this.#tabs.of(progress ? progress.isInBrowser === true : this.#tabs.isBrowser(), world.host);
    const batch = this.#newBatch(tab, world, call, this.#mayMove);
    await batch.run(plan, request.onFailure === "continue", progress && { progress, approved });
    await this.#finish(batch, world);
    const { failure: failed, driver } = batch;
    const waits = failed?.error.code === "approval_required" && driver.hasLeft && driver.tab.savepoint;
    const kept = isRepeat && this.#waiting ? this.#waiting.plan : plan;
    try {
      return this.refs.during(world.numbering, () => this.#answer(request, batch, since, world));
    } finally {
      const reports = batch.reports.slice(0, failed?.at);
      if (waits) this.#waiting = { request, plan: kept, progress: { ...batch.progress, reports } };
    }
  }

  /** Takes over a batch's tab and actions, and adds to a new page what the agent should know before it acts there. */
  async #finish({ driver, done }: ActionBatch, { host }: SessionPorts): Promise<void> {
    const { page, tab, cause, hasLeft, hint } = driver;
    this.done = done;
    if (hasLeft) this.#tabs.current = tab;
    if (!page || cause !== "navigation") return;
    const notices = [page.snapshot.needsScripts && hint, await folderNotice(page, host)].filter((notice) => notice);
    if (notices.length > 0) driver.page = { ...page, notices: [...page.notices, ...(notices as string[])] };
  }

  /** A batch for the latest page is built again if that page has changed. Its approval then holds only if it comes out the same. */
  #stillMeant({ state }: ActRequest, approved?: ApprovedRequest): ApprovedRequest | undefined {
    if (!approved?.mayHaveMoved || state !== LATEST_STATE || !this.#open) return approved;
    const asked = progressOf(approved)?.state;
    return asked === undefined || asked === this.#open.observer.state ? approved : undefined;
  }

  #plan({ state, actions }: ActRequest, handsOutRefs: boolean): Planned[] {
    if (!this.#open && state !== LATEST_STATE) throw failure("stale_state", { state, current: null });
    const { observer, page } = this.#opened;
    if (state !== LATEST_STATE && !this.#stillUsable.includes(state)) observer.expect(state);
    const refs: Refs = handsOutRefs ? observer : { locate: (ref) => observer.locate(ref), refOf: () => "" };
    return planBatch(actions, page, refs);
  }

  #answer(request: ActRequest, batch: ActionBatch, since: string | undefined, world: SessionPorts): Observation {
    const { goal, format, budget = DEFAULT_BUDGET } = request;
    const { failure: failed, driver } = batch;
    if (failed && (batch.hadNoEffect || !driver.page)) throw this.#explain(failed, batch);
    if (!driver.page) {
      // An approved download can outlive its page.
      const done = JSON.stringify(batch.reports.at(-1)?.detail);
      return { state: "", text: `download ok: ${done}. This session has no page now. Open a URL to go on.` };
    }

    const isEditOnly = driver.cause === "edit" && !driver.hasLeft;
    const observer = this.#show(batch, world);
    const place = driver.jumpedTo === undefined ? undefined : placeOf(driver.jumpedTo, driver.page);
    const scope = place === undefined ? { since } : { within: observer.refOf(place) };
    const needsNoPage = failed
      ? failed.error.code === "approval_required" && driver.hasLeft
      : batch.arrivals >= TASK_PAGES;
    const glance = needsNoPage && !goal && !request.budget && format !== "json" ? GLANCE_TOKENS : undefined;
    const view = { goal, format, glance, report: [...moveOf(batch), ...batch.reports], ...scope, ...this.#label };
    if (!failed) return observer.observe({ ...view, budget });

    const isRepeatable = request.actions.every(({ do: verb }) => verb !== "replace" && verb !== "click");
    if (failed.error.code === "invalid_form" && isEditOnly && isRepeatable) this.#stillUsable = [request.state];
    const left = Math.max(budget - FAILURE_TOKENS - Math.ceil(failed.error.message.length / 3), 1);
    throw this.#explain(failed, batch, observer.observe({ ...view, budget: left }));
  }

  /** Makes what a batch has done the session's state. One that `isPassing` is forgotten once the next is shown. */
  #show({ driver }: ActionBatch, { numbering }: SessionPorts, isPassing = false): Observer {
    const { page, cause } = driver;
    if (page && cause && !(isPassing && cause === "edit")) {
      this.number ??= numbering.newSession();
      const observer =
        this.#open?.observer ??
        new Observer({ ...this.#settings, statePrefix: nameOfSession(this.number), refs: this.refs });
      observer.show(page, cause, isPassing);
      this.#open = { page, observer };
      [driver.cause, this.#waiting, this.#stillUsable] = [undefined, undefined, []];
    }
    return this.#opened.observer;
  }

  /** The failed action's own error, with what became of its batch. */
  #explain({ at, error, progress }: ActionFailure, batch: ActionBatch, observation?: Observation): CounterfoilError {
    const { reports: results, sent, undone, driver } = batch;
    // Nearly every page has some script, so a target that is merely missing is no reason to ask for a browser.
    const wantsScripts = error.data.needsScripts !== undefined || driver.page?.snapshot.needsScripts !== undefined;
    const outcome: BatchOutcome = {
      ...{ at, do: results[at]?.do ?? "", results, state: this.#open?.observer.state, observation },
      ...(sent.length > 0 && { sent }),
      ...(undone.length > 0 && { undone }),
      ...(error.code === "approval_required" && { waits: true }),
      ...(wantsScripts && driver.hint && { hint: driver.hint }),
    };
    const retryable = error.retryable && !observation && batch.hadNoEffect;
    const data = { ...error.data, progress, retryable, batch: outcome };
    return Object.assign(errorOf({ code: error.code, data }), { cause: error.cause });
  }

  get #opened(): { page: Page; observer: Observer } {
    if (!this.#open) throw failure("no_page");
    return this.#open;
  }
}

const progressOf = (approved?: ApprovedRequest): BatchProgress | undefined =>
  approved?.note as unknown as BatchProgress | undefined;

const moveOf = ({ driver: { moved } }: ActionBatch): ActionReport[] =>
  moved ? [{ do: "move to the browser", outcome: "ok", detail: moved }] : [];

const targetsOf = ({ state, actions }: ActRequest): string =>
  JSON.stringify([state, actions.map((action) => [action.do, action.ref, action.name, action.in])]);
