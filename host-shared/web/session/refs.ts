import type { RefSource } from "../observe/index.ts";
import type { Numbering } from "./numbering.ts";

const REMEMBERED_RUNS = 256;

/** One session's share of the vault's ref numbers. */
export class SessionRefs implements RefSource {
  /** The latest runs that it was given, each from its first number to the one after its last. */
  readonly #runs: [number, number][] = [];
  #numbering?: Numbering;
  #next = 0;

  /** Lets a task, which must not wait for anything, hand out refs. */
  during<Value>(numbering: Numbering, task: () => Value): Value {
    const first = numbering.startRefs();
    this.#numbering = numbering;
    this.#next = first;
    try {
      return task();
    } finally {
      this.#numbering = undefined;
      numbering.endRefs(this.#next);
      this.#remember(first, this.#next);
    }
  }

  peek(): number {
    return this.#next;
  }

  take(): number {
    if (!this.#numbering) throw new Error("A ref was wanted outside a run.");
    return this.#next++;
  }

  isForeign(ref: number): boolean {
    return this.#numbering?.isForeign(ref) ?? false;
  }

  owns(ref: number): boolean {
    return this.#runs.some(([first, end]) => ref >= first && ref < end);
  }

  #remember(first: number, end: number): void {
    const last = this.#runs.at(-1);
    if (last?.[1] === first) last[1] = end;
    else if (end > first && this.#runs.push([first, end]) > REMEMBERED_RUNS) this.#runs.shift();
  }
}
