// One caller's tab and what it has been shown. Running and verifying both go through here, so they cannot differ.

import type { BatchOutcome } from "../../base/errors/actions.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import { parseAddress, URL } from "../../base/text/url.ts";
import { isObject, type Json } from "../../base/values/json.ts";
import { isHandle } from "../../base/values/placeholder.ts";
import { swapInUrl } from "../../net/secrets/swap.ts";
import { writtenCredential } from "../../net/secrets/written.ts";
import type { ApprovedRequest } from "../../net/wire/wire.ts";
import { ActionBatch, type ActionFailure, type BatchPorts, type BatchProgress } from "../actions/batch.ts";
import { type Planned, planAfterLoad, planBatch } from "../actions/plan.ts";
import { type ActRequest, LATEST_STATE, parseAct, parseObserve, parseOpen } from "../actions/requests.ts";
import type { Refs } from "../actions/targets.ts";
import { BROWSER, type Engine, type Tab } from "../contract/engine.ts";
import { needsScripts } from "../contract/needs-scripts.ts";
import type { Page } from "../contract/page.ts";
import { DEFAULT_BUDGET, type Observation, Observer, type ObserverOptions } from "../observe/index.ts";
import { placeOf } from "./fragment.ts";
import { type Numbering, nameOfSession } from "./numbering.ts";
import { SessionRefs } from "./refs.ts";
import type { SealedImage } from "./trace.ts";

/** About what a unit and its nodes take in memory, for weighing bytes against units. */
const BYTES_PER_UNIT = 500;
/** Set aside from the budget for the lines that say how a batch failed, besides the error's own words. */
const FAILURE_TOKENS = 40;
const USABLE_STATES = 64;

export type ObserverSettings = Pick<ObserverOptions, "core" | "tokenizer" | "weights">;
export type WebCall = { action: string; request: Json; dappId?: string };
export type SessionPorts = BatchPorts & {
  numbering: Numbering;
  /** Takes a tab's screenshot and seals it. A verifier answers with the one that was sealed. */
  screenshot(tab: Tab): Promise<SealedImage>;
};
/** A session starts in the first. */
export type Engines = readonly [Engine, ...Engine[]];

export class Session {
  readonly refs: SessionRefs = new SessionRefs();
  /** The engine of its tab. */
  engine: Engine;
  /** Given with the first page. */
  number?: number;
  /** Its effects so far. */
  steps = 0;
  readonly #settings: ObserverSettings;
  readonly #engines: Engines;
  #tab?: Tab;
  #open?: { page: Page; observer: Observer };
  /** The state that a batch was sent with, while it is only a correction away from being right. */
  #correcting?: string;
  /** Earlier states that a batch may still name, since only the page's own scripts have changed it. */
  #stillUsable: string[] = [];

  constructor(engines: Engines, settings: ObserverSettings) {
    [this.engine] = engines;
    this.#engines = engines;
    this.#settings = settings;
  }

  get page(): Page | undefined {
    return this.#open?.page;
  }

  /** What it retains, in units. */
  get size(): number {
    const { page } = this;
    const keptBytes = this.#tab?.keptBytes ?? 0;
    const elements = page?.snapshot.frames[0]?.document.elements.length ?? 0;
    return Math.max(page?.units.length ?? 0, elements) + Math.ceil(keptBytes / BYTES_PER_UNIT);
  }

  async perform(call: WebCall, world: SessionPorts): Promise<Observation> {
    this.steps++;
    if (call.action === "web.open") return this.#openUrl(call, world);
    if (call.action === "web.act") return this.#act(call, world);
    return this.#observe(call, world);
  }

  /** What `perform` would make of a batch, or undefined if it would refuse the whole. It leaves no trace. */
  preview(request: ActRequest): Planned[] | undefined {
    try {
      return this.#plan(request, false);
    } catch (error) {
      if (error instanceof CounterfoilError) return undefined;
      throw error;
    }
  }

  close(): void {
    this.#open?.observer.close();
    this.#tab?.close();
  }

  async #newBatch(world: SessionPorts, state?: string): Promise<ActionBatch> {
    this.#tab ??= await this.engine.open();
    return new ActionBatch(this.#tab, world, { page: this.page, state });
  }

  get #label(): { engine?: string } {
    return this.engine.name === BROWSER ? { engine: BROWSER } : {};
  }

  async #observe({ request: given }: WebCall, world: SessionPorts): Promise<Observation> {
    const { session: _, screenshot, ...request } = parseObserve(given);
    const { page, observer } = this.#opened;
    if (screenshot && !page.snapshot.runsScripts)
      throw needsScripts("A screenshot", 'Open the page with engine "browser".');
    // A cursor reads on in the snapshot that it came from.
    if (page.snapshot.runsScripts && request.cursor === undefined) {
      const batch = await this.#newBatch(world);
      await batch.catchUp();
      const usable = [...this.#stillUsable, observer.state ?? ""].slice(-USABLE_STATES);
      this.#show(batch, world);
      if (batch.cause !== "navigation") this.#stillUsable = usable;
    }
    const image = screenshot && this.#tab && { screenshot: await world.screenshot(this.#tab) };
    return { ...this.refs.during(world.numbering, () => observer.observe({ ...request, ...this.#label })), ...image };
  }

  async #openUrl({ request: given, dappId }: WebCall, world: SessionPorts): Promise<Observation> {
    const { url, goal, find, budget, format, engine: wanted } = parseOpen(given);
    const planned: Planned = { action: { do: "navigate" }, url: parseAddress(url).href };
    if (dappId !== undefined) refuseCredential(planned);
    const engine = wanted === BROWSER ? this.#engines.find(({ name }) => name === BROWSER) : this.#engines[0];
    if (!engine) throw failure("unsupported", { feature: "The browser engine on this host" });
    const tab = (engine === this.engine && this.#tab) || (await engine.open());
    const batch = new ActionBatch(tab, world, { page: this.page });
    await batch.run([planned], false, await world.wire.approved());
    if (tab !== this.#tab && batch.failure && this.#tab) tab.close();
    else if (tab !== this.#tab) {
      this.#tab?.close();
      [this.engine, this.#tab] = [engine, tab];
    }
    if (batch.failure) throw batch.failure.error;
    const view = { goal, find, budget, format, ...this.#label };
    return this.refs.during(world.numbering, () => this.#show(batch, world).observe(view));
  }

  async #act({ request: given, dappId }: WebCall, world: SessionPorts): Promise<Observation> {
    const byDApp = dappId !== undefined;
    // A dApp's calls are serial and its sessions are its own, so the page cannot have changed under it.
    const request = beforeStart(() => parseAct(byDApp && isObject(given) ? { state: LATEST_STATE, ...given } : given));
    const approved = this.#stillMeant(request, await world.wire.approved());
    const plan = beforeStart(() => {
      const planned = approved
        ? resumedPlan(request, approved)
        : this.refs.during(world.numbering, () => this.#plan(request, true));
      if (byDApp) planned.forEach(refuseCredential);
      return planned;
    });

    const since = this.#open?.observer.state;
    const batch = await this.#newBatch(world, since);
    await batch.run(plan, request.onFailure === "continue", approved);
    return this.refs.during(world.numbering, () => this.#answer(request, batch, since, world));
  }

  /** A batch for the latest page is built again if that page has changed. Its approval then holds only if it comes out the same. */
  #stillMeant({ state }: ActRequest, approved?: ApprovedRequest): ApprovedRequest | undefined {
    if (!approved?.mayHaveMoved || state !== LATEST_STATE || !this.#open) return approved;
    const asked = (approved.note as BatchProgress).state;
    return asked === undefined || asked === this.#open.observer.state ? approved : undefined;
  }

  #plan({ state, actions }: ActRequest, handsOutRefs: boolean): Planned[] {
    if (!this.#open && state !== LATEST_STATE) throw failure("stale_state", { state, current: null });
    const { observer, page } = this.#opened;
    if (![LATEST_STATE, this.#correcting, ...this.#stillUsable].includes(state)) observer.expect(state);
    const refs: Refs = handsOutRefs ? observer : { locate: (ref) => observer.locate(ref), refOf: () => "" };
    return planBatch(actions, page, refs);
  }

  #answer(request: ActRequest, batch: ActionBatch, since: string | undefined, world: SessionPorts): Observation {
    const { goal, format, budget = DEFAULT_BUDGET } = request;
    const { failure: failed, reports: report } = batch;
    if (failed && batch.hadNoEffect) throw this.#explain(failed, batch);
    if (!batch.page) return this.#downloadedOnly(batch, failed);

    const observer = this.#show(batch, world);
    const place = batch.jumpedTo === undefined ? undefined : placeOf(batch.jumpedTo, batch.page);
    const scope = place === undefined ? { since } : { within: observer.refOf(place) };
    if (!failed) return observer.observe({ goal, budget, format, report, ...scope, ...this.#label });

    const isRepeatable = request.actions.every(({ do: verb }) => verb !== "replace" && verb !== "click");
    if (failed.error.code === "invalid_form" && batch.cause === "edit" && isRepeatable)
      this.#correcting = request.state;
    const left = Math.max(budget - FAILURE_TOKENS - Math.ceil(failed.error.message.length / 3), 1);
    throw this.#explain(
      failed,
      batch,
      observer.observe({ goal, budget: left, format, report, ...scope, ...this.#label }),
    );
  }

  /** An approved download can outlive its page. */
  #downloadedOnly(batch: ActionBatch, failed: ActionFailure | undefined): Observation {
    if (failed) throw this.#explain(failed, batch);
    const done = batch.reports.at(-1)?.detail;
    return {
      state: "",
      text: `download ok: ${JSON.stringify(done)}. This session has no page now. Open a URL to go on.`,
    };
  }

  /** Makes what a batch did the session's state. */
  #show({ page, cause }: ActionBatch, { numbering }: SessionPorts): Observer {
    if (page && cause) {
      this.number ??= numbering.newSession();
      const observer =
        this.#open?.observer ??
        new Observer({ ...this.#settings, statePrefix: nameOfSession(this.number), refs: this.refs });
      observer.show(page, cause);
      this.#open = { page, observer };
      this.#correcting = undefined;
      this.#stillUsable = [];
    }
    return this.#opened.observer;
  }

  /** The failed action's own error, with what became of its batch. */
  #explain({ at, error, progress }: ActionFailure, batch: ActionBatch, observation?: Observation): CounterfoilError {
    const { reports: results } = batch;
    const outcome: BatchOutcome = {
      at,
      do: results[at]?.do ?? "",
      results,
      state: this.#open?.observer.state,
      observation,
    };
    const data = { ...error.data, progress, retryable: error.retryable && batch.hadNoEffect, batch: outcome };
    return Object.assign(errorOf({ code: error.code, data }), { cause: error.cause });
  }

  get #opened(): { page: Page; observer: Observer } {
    if (!this.#open) throw failure("no_page");
    return this.#open;
  }
}

/** Runs a check of a whole batch. Its refusal says that nothing was started. */
function beforeStart<Result>(check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
    throw errorOf({ code: error.code, data: { ...error.fault.data, progress: "not_started", wholeBatch: true } });
  }
}

/** A dApp's calls are recorded as they are. */
function refuseCredential({ action: { value, secret }, credential, url }: Planned): void {
  const parameter = url && writtenCredential((swap) => swapInUrl(url, swap));
  if (parameter) throw failure("secret_required", { parameter });
  const hasLogin = url !== undefined && (new URL(url).username || new URL(url).password);
  const isTyped = secret === undefined ? value && credential : isHandle(secret);
  if (hasLogin || isTyped) throw failure("secret_required", {});
}

/** An approved request was built long ago, from a page that may be gone. Only navigations can follow it. */
function resumedPlan({ actions }: ActRequest, { note }: ApprovedRequest): Planned[] {
  const asked = (note as BatchProgress).reports.length;
  return actions.map((action, at) =>
    at <= asked ? { action } : planAfterLoad(action, `actions[${at}]`, `actions[${asked}]`),
  );
}
