import { BoundedMap } from "../../base/bounded-map.ts";
import { failure } from "../../base/errors/failure.ts";
import { withoutFragment } from "../../base/web-url.ts";
import type { Cause, Page, Unit } from "../contract/page.ts";
import {
  DEFAULT_BUDGET,
  MAX_BUDGET,
  type Observation,
  type ObserveOptions,
  type RefSource,
  type Tokenizer,
} from "./contract.ts";
import type { PageCore, Weights } from "./core.ts";
import type { Frame, ResetReason } from "./encoder.ts";
import { estimator } from "./estimator.ts";
import { jsonEncoder } from "./json-encoder.ts";
import { Structure, unitsIn } from "./layout.ts";
import { firstVersion, nextVersion, type PageVersion, unitAt } from "./page-version.ts";
import { fitReply, type RemainingBlocks, type RenderTools } from "./reply.ts";
import { type Start, startFinding, startInFull, startSince } from "./start.ts";
import { textEncoder } from "./text-encoder.ts";

export type ObserverOptions = {
  core: PageCore;
  /** Starts every state id. Unique to this session; short lower-case letters cost the fewest tokens. */
  statePrefix: string;
  refs: RefSource;
  /** Measures replies in place of the built-in estimator. */
  tokenizer?: Tokenizer;
  /** Replaces some of the default ranking weights. */
  weights?: Partial<Weights>;
};

/** What a session retains. The current state and the one before it are kept whatever their size. */
const RETAINED = { states: 16, loads: 3, units: 50_000, cursors: 16, familiarLinks: 2_000 };

/**
 * One session's states, refs and observations. The same calls in the same order give the same answers. Only `show`
 * advances the state, so a batch that is refused before it leaves no trace here.
 */
export class Observer {
  readonly #options: ObserverOptions;
  readonly #weights: Weights;
  readonly #familiar = new Set<string>();
  readonly #cursors = new BoundedMap<RemainingBlocks>(RETAINED.cursors);
  /** States of the current page, oldest first. */
  #versions: PageVersion[] = [];
  #structure: Structure | undefined;
  #stateCount = 0;
  #isPassing = false;
  /** The number of the first state of the current page. */
  #arrival = 0;
  #cursorCount = 0;

  constructor(options: ObserverOptions) {
    this.#options = options;
    this.#weights = { ...options.core.call(0, (rules) => rules.defaultWeights()), ...options.weights };
  }

  /** The current state's id, once a page has been shown. */
  get state(): string | undefined {
    return this.#versions.at(-1)?.state;
  }

  /**
   * Makes a new state, carries refs over to it if it is the same page, and returns its id. A state that
   * `isPassing` is not retained past the next, so that a long batch does not push out the state that it started in.
   */
  show(page: Page, cause: Cause, isPassing = false): string {
    const last = this.#versions.at(-1);
    const state = `${this.#options.statePrefix}${this.#stateCount + 1}`;
    if (last && (cause !== "navigation" || withoutFragment(last.page.url) === withoutFragment(page.url))) {
      if (this.#isPassing) this.#versions.pop();
      this.#versions.push(nextVersion(this.#options.core, last, state, page, cause));
      this.#forgetOldStates();
    } else {
      if (last) this.#rememberLinks(last);
      this.#versions = [firstVersion(state, page, cause)];
      this.#arrival = this.#stateCount + 1;
    }
    this.#stateCount++;
    this.#isPassing = isPassing;
    if (cause !== "edit") this.#structure = undefined;
    this.#cursors.clear();
    this.#cursorCount = 0;
    return state;
  }

  /** Throws `stale_state` unless this is the current state. */
  expect(state: string): void {
    if (state !== this.state) throw failure("stale_state", { state, current: this.state ?? null });
  }

  /** A ref's index in the current page's units. Throws `missing_ref` or `foreign_ref`. */
  locate(ref: string): number {
    const number = /^e[1-9]\d{0,14}$/.test(ref) ? Number(ref.slice(1)) : Number.NaN;
    const index = this.#versions.at(-1)?.refs.indexOf(number) ?? -1;
    if (index >= 0) return index;
    throw failure(number && this.#options.refs.isForeign(number) ? "foreign_ref" : "missing_ref", { ref });
  }

  resolve(ref: string): Unit {
    const index = this.locate(ref);
    return unitAt(this.#current.page.units, index);
  }

  /** The ref of the current page's unit at this index. It is handed out now if the unit has none. */
  refOf(index: number): string {
    const { refs } = this.#current;
    refs[index] ||= this.#options.refs.take();
    return `e${refs[index]}`;
  }

  observe(request: ObserveOptions = {}): Observation {
    const { budget = DEFAULT_BUDGET, report = [] } = request;
    if (!Number.isInteger(budget) || budget < 1 || budget > MAX_BUDGET) {
      throw failure("invalid_input", { path: "budget", problem: `must be a whole number from 1 to ${MAX_BUDGET}` });
    }
    if (request.cursor !== undefined && !this.#cursors.has(request.cursor)) {
      throw failure("cursor_stale", { cursor: request.cursor });
    }
    this.#isPassing = false;
    const { state, page, told } = this.#current;
    const means = this.#meansFor(request, budget);
    const cursor = `${state}c${this.#cursorCount + 1}`;
    const blank = {
      state,
      engine: request.engine,
      report,
      cursor,
      removed: [],
      placements: [],
      overBudget: 0,
      irrelevant: 0,
      isExceeded: false,
    };
    const { reading, frame: draft } = this.#start(request, blank, budget, means);
    const { frame, chosen, rest } = fitReply(reading, draft, budget, means, request.glance);
    const observation = means.encoder.encode(frame, chosen, reading.view, (index) => this.refOf(index));

    const known = reading.known?.slice();
    for (const index of unitsIn(chosen, reading.view)) {
      told[index] = page.units[index];
      if (known) known[index] = 1;
    }
    if (frame.page) told[0] = page.units[0];
    if (frame.cursor) this.#keepCursor(cursor, { ...reading, isResumed: true, blocks: rest, known, moved: [] });
    return observation;
  }

  close(): void {
    this.#versions = [];
    this.#structure = undefined;
    this.#cursors.clear();
    this.#familiar.clear();
  }

  get #current(): PageVersion {
    const current = this.#versions.at(-1);
    if (!current) throw failure("no_page");
    return current;
  }

  #meansFor({ format }: ObserveOptions, budget: number): RenderTools {
    const { core, refs, tokenizer = estimator } = this.#options;
    const current = this.#current;
    // A longer number costs more, so new refs are priced as the last that this reply is likely to need.
    const likely = `e${"9".repeat(`${refs.peek() + Math.min(current.refs.length >> 1, budget >> 3)}`.length)}`;
    return {
      core,
      tokenizer,
      weights: this.#weights,
      encoder: format === "json" ? jsonEncoder : textEncoder,
      sampleRef: (index) => (current.refs[index] ? `e${current.refs[index]}` : likely),
      familiar: this.#familiar,
    };
  }

  /** What a request asks to read: the rest of an earlier reading, a text's places, a diff, a scope or the page. */
  #start(request: ObserveOptions, blank: Frame, budget: number, means: RenderTools): Start {
    const { within, since, cursor } = request;
    const earlier = cursor === undefined ? undefined : this.#cursors.get(cursor);
    if (earlier) return { reading: earlier, frame: blank };

    const current = this.#current;
    this.#structure ??= new Structure(current.page.units);
    const from = within === undefined ? 0 : this.locate(within);
    const scope = { current, structure: this.#structure, from, goal: request.goal?.trim() ?? "", blank, means };
    if (request.find?.trim()) return startFinding(request.find, scope);
    if (since === undefined) return startInFull(scope);
    const base = this.#versions.find(({ state }) => state === since);
    return base ? startSince(base, scope, budget) : startInFull(scope, this.#whyGone(since));
  }

  #whyGone(state: string): ResetReason {
    const { statePrefix } = this.#options;
    const number = state.startsWith(statePrefix) ? Number(state.slice(statePrefix.length)) : Number.NaN;
    return number >= 1 && number < this.#arrival ? "navigation" : "expired";
  }

  #forgetOldStates(): void {
    const versions = this.#versions;
    const isTooMuch = (): boolean =>
      versions.length > RETAINED.states ||
      new Set(versions.map(({ ids }) => ids)).size > RETAINED.loads ||
      versions.reduce((sum, { ids }) => sum + ids.length, 0) > RETAINED.units;
    while (versions.length > 2 && isTooMuch()) versions.shift();
  }

  #rememberLinks({ told }: PageVersion): void {
    if (this.#familiar.size > RETAINED.familiarLinks) this.#familiar.clear();
    for (const unit of told) {
      if (unit?.role === "link" && unit.zone !== "main" && !unit.span) this.#familiar.add(unit.name);
    }
  }

  #keepCursor(cursor: string, reading: RemainingBlocks): void {
    this.#cursorCount++;
    this.#cursors.set(cursor, reading);
  }
}
