import { failure } from "../../errors/failure.ts";
import type { Page, Unit } from "../page.ts";
import type { Cause, Observation, ObserveRequest, RefSource, Tokenizer } from "./contract.ts";
import type { PageCore } from "./core.ts";

export type ObserverOptions = {
  core: PageCore;
  /** Starts every state id. Unique to this session's life; short lower-case letters cost the fewest tokens. */
  statePrefix: string;
  refs: RefSource;
  tokenizer?: Tokenizer;
};

/**
 * One session's states, refs and observations. The same calls in the same order give the same answers. Only `show`
 * advances the state, so a batch that is refused before it leaves no trace here.
 */
export class Observer {
  readonly #options: ObserverOptions;
  #page: Page | undefined;
  #states = 0;
  #refs = new Map<number, string>();

  constructor(options: ObserverOptions) {
    this.#options = options;
  }

  /** The current state's id, once a page has been shown. */
  get state(): string | undefined {
    return this.#page && `${this.#options.statePrefix}${this.#states}`;
  }

  /** Makes a new state, carries refs over to it, and returns its id. */
  show(page: Page, cause: Cause): string {
    if (cause !== "edit") this.#refs.clear();
    this.#page = page;
    return `${this.#options.statePrefix}${++this.#states}`;
  }

  /** Throws `stale_state` unless this is the current state. */
  expect(state: string): void {
    if (state !== this.state) throw failure("stale_state", { state, current: this.state ?? null });
  }

  /** A ref's index in the current page's units. Throws `missing_ref` or `foreign_ref`. */
  locate(ref: string): number {
    for (const [index, known] of this.#refs) if (known === ref) return index;
    throw failure("missing_ref", { ref });
  }

  resolve(ref: string): Unit {
    return this.#page?.units[this.locate(ref)] as Unit;
  }

  /** The ref of the current page's unit at this index. It is handed out now if the unit has none. */
  refOf(index: number): string {
    const ref = this.#refs.get(index) ?? `e${this.#options.refs.take()}`;
    this.#refs.set(index, ref);
    return ref;
  }

  observe(_request: ObserveRequest = {}): Observation {
    const { state } = this;
    if (!this.#page || !state) throw failure("no_page");
    const lines = this.#page.units.map(
      (unit, index) => `[${this.refOf(index)} ${unit.role}] ${JSON.stringify(unit.name)}`,
    );
    return { state, text: [`state=${state}`, ...lines].join("\n") };
  }

  close(): void {
    this.#page = undefined;
    this.#refs.clear();
  }
}
