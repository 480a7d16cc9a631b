// One command's share of a page's traffic: what may be written ahead in it, and what it has to tell.

import type { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import type { PageWire } from "../../../../host-shared/net/wire/network.ts";
import type { Download } from "../../../../host-shared/net/wire/wire.ts";
import type { Change, Dispatched } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { ActContext, Command } from "../../../../host-shared/web/contract/engine.ts";
import { type Exchange, isApprovalRequired, Postponed } from "./exchange.ts";
import type { TrafficReport } from "./traffic.ts";

/** What a page sends while one of these runs is its own doing. */
const PASSIVE = ["navigate", "back", "reload", "wait", "save"];
const MAX_NOTES = 4;

export class Step implements TrafficReport {
  readonly context: ActContext;
  readonly wire: PageWire;
  readonly command?: Command;
  held?: CounterfoilError;
  failure?: CounterfoilError;
  dropped = 0;
  download?: Download;
  isOpen = true;
  /** Whether what the page sends now follows from the command. That ends when a new page arrives. */
  isActing: boolean;
  /** The address that the caller wrote, until the browser has asked for it. */
  address?: string;
  /** Whether the browser has been sent on to that address with its tokens restored. */
  restored = false;
  /** The approved request. Until it is written ahead, nothing else leaves. */
  first?: Exchange;
  /** What must end before the step does: changes and downloads. */
  readonly pending = new Set<Promise<unknown>>();
  readonly #notes = new Set<string>();
  #hasDispatched = false;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(context: ActContext, wire: PageWire, command?: Command) {
    this.context = context;
    this.wire = wire;
    this.command = command;
    this.isActing = !PASSIVE.includes(command?.do ?? "");
    if (command?.do === "navigate") this.address = command.url;
  }

  /** Where the next document is saved, if it is not to be shown. */
  get file(): string | undefined {
    const { command } = this;
    if (this.download || !command) return undefined;
    return command.do === "resume" ? command.approved.path : "file" in command ? command.file : undefined;
  }

  get remarks(): string[] {
    const { dropped, download } = this;
    const saved = download && `HTTP ${download.status}, saved ${download.bytes} bytes as ${download.path}`;
    const unsent = `${dropped} ${dropped === 1 ? "request to a third party was" : "requests to third parties were"} not sent`;
    return [...(saved ? [saved] : []), ...this.#notes, ...(dropped > 0 ? [unsent] : [])];
  }

  note(remark: string): void {
    if (this.#notes.size < MAX_NOTES) this.#notes.add(remark);
  }

  admits(exchange: Exchange): boolean {
    if (!this.isOpen || this.held) return false;
    return this.first ? exchange === this.first : exchange.held?.digest === undefined;
  }

  /** A `resume` takes over from the step that was stopped, and so asks for the rest of what that one caused. */
  caused({ cause }: Exchange): boolean {
    return cause === this || (cause !== undefined && this.command?.do === "resume");
  }

  /** Writes a change ahead. Only one that the command caused may stop the step for an approval. */
  dispatch(exchange: Exchange, change: Change): Promise<Dispatched> {
    // One at a time, since the first that needs an approval ends the step.
    const dispatched = this.#turn.then(() => this.#dispatch(exchange, change));
    this.#turn = dispatched.catch(() => {});
    return dispatched;
  }

  /** Lets no more changes start, and resolves once those that have are over. */
  async close(): Promise<void> {
    this.isOpen = false;
    await this.#turn;
    while (this.pending.size > 0) await Promise.allSettled(this.pending);
  }

  waitFor(work: Promise<unknown>): void {
    const settled: Promise<unknown> = work.catch(() => {}).then(() => this.pending.delete(settled));
    this.pending.add(settled);
  }

  async #dispatch(exchange: Exchange, change: Change): Promise<Dispatched> {
    const { scope } = this.wire;
    const { summary, digest, url, detail } = change;
    if (!this.isOpen || this.held) throw new Postponed();
    if (!this.caused(exchange)) {
      // A retry may send nothing before the request that it was approved for.
      if (scope.approved && !this.#hasDispatched) throw new Postponed();
      if (detail.reason !== "change" || !url || !scope.permits(url).submit) {
        exchange.held = { summary };
        throw new Postponed();
      }
    }
    try {
      const dispatched = await scope.dispatch(change);
      this.#hasDispatched = true;
      exchange.held = undefined;
      if (!this.caused(exchange)) this.note(`the page sent ${summary} by itself`);
      return dispatched;
    } catch (error) {
      if (isApprovalRequired(error)) [this.held, exchange.held] = [error, { summary, digest }];
      throw error;
    }
  }
}
