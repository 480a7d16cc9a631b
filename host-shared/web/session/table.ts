import type { Session } from "./session.ts";

type Bounds = { sessions: number; units: number };

/** A tab that went with its connection, by its session's number, and how many effects it had seen. It is sealed. */
export type ClosedTab = { life: number; steps: number };

export const SESSION_BOUNDS: Bounds = { sessions: 128, units: 250_000 };

/** The sessions that have a page. Past the bounds, those that have been idle longest lose theirs. */
export class SessionTable {
  /** In order of last use. A session that is at work is out of here, so it cannot be dropped. */
  readonly #idle = new Map<string, { session: Session; units: number; unwatch(): void }>();
  readonly #bounds: Bounds;
  readonly #closed: ClosedTab[] = [];
  #units = 0;

  constructor(bounds: Bounds) {
    this.#bounds = bounds;
  }

  peek(key: string): Session | undefined {
    return this.#idle.get(key)?.session;
  }

  take(key: string): Session | undefined {
    const held = this.#idle.get(key);
    this.#idle.delete(key);
    held?.unwatch();
    this.#units -= held?.units ?? 0;
    return held?.session;
  }

  /** Takes a session back after a step. One that has no page is not worth keeping, nor one whose connection has `closed`. */
  put(key: string, session: Session, closed?: AbortSignal): void {
    if (session.number === undefined || closed?.aborted) {
      this.#noteClosed(session);
      return;
    }
    const drop = (): void => this.#noteClosed(this.take(key));
    closed?.addEventListener("abort", drop);
    // One giant page must not cost everyone else theirs.
    const units = Math.min(session.size, this.#bounds.units / 4);
    this.#idle.set(key, { session, units, unwatch: () => closed?.removeEventListener("abort", drop) });
    this.#units += units;
    for (const oldest of this.#idle.keys()) {
      if (this.#idle.size <= this.#bounds.sessions && this.#units <= this.#bounds.units) break;
      this.take(oldest)?.close();
    }
  }

  /** Returns the tabs that have closed since the last call, if any. */
  takeClosed(): ClosedTab[] | undefined {
    return this.#closed.length > 0 ? this.#closed.splice(0) : undefined;
  }

  /** Drops tabs that another table saw close. One whose last step is still to come stays. */
  drop(closed: ClosedTab[]): void {
    const stepsByNumber = new Map<number | undefined, number>(closed.map(({ life, steps }) => [life, steps]));
    for (const [key, { session }] of this.#idle) {
      if (stepsByNumber.get(session.number) === session.steps) this.take(key)?.close();
    }
  }

  some(test: (session: Session) => boolean): boolean {
    return [...this.#idle.values()].some(({ session }) => test(session));
  }

  close(): void {
    for (const key of this.#idle.keys()) this.take(key)?.close();
  }

  #noteClosed(session: Session | undefined): void {
    if (session?.number !== undefined) this.#closed.push({ life: session.number, steps: session.steps });
    session?.close();
  }
}
