import { type Intent, type Kernel, SYSTEM_SPACE } from "../core/kernel.ts";
import type { Actor, Effect } from "../protocol/entry.ts";
import type { Hash, JsonObject } from "../protocol/json.ts";
import type { VaultClock } from "./vault-clock.ts";

/** The payload of `system.ask` and `system.dispatched`. */
export type RecordedChange = {
  digest: Hash;
  summary: string;
  /** The blob that holds the `ChangeDetail`. */
  detail: Hash;
  run: { action: string; digest: Hash; seed: string; idempotencyKey?: string };
  /** The effect's index in its run. */
  effect: number;
  dappId?: string;
  origin?: string;
  path?: string;
  needsApproval?: boolean;
};

/** @internal All that a retry needs: the service's own record, the run's intent, and its effects before this one. */
export type ChangeDetail = { change: JsonObject; intent: Intent; effects: Effect[] };

export type Approval = {
  id: string;
  status: "pending" | "approved" | "rejected" | "used";
  /** Who asked. */
  actor: Actor;
  change: RecordedChange;
  expires: number;
  /** The step that gave it its status, unless it is pending. */
  step?: number;
};

export type OpenOperation = { actor: Actor; change: RecordedChange };

export const sameActor = (a: Actor, b: Actor): boolean => a.role === b.role && a.name === b.name;

/** @internal Reads approvals from the state. */
export class Approvals {
  readonly #kernel: Kernel;
  readonly #time: VaultClock;
  /** Those that were approved and unused when last read. Every step looks here, so it must be cheap. */
  #approved?: Approval[];

  constructor(kernel: Kernel, time: VaultClock) {
    this.#kernel = kernel;
    this.#time = time;
  }

  /** Call after each step, with its action. */
  notice(action: string): void {
    if (action === "system.approve" || action === "system.clock") this.#approved = undefined;
  }

  get(id: string): Approval | undefined {
    const approval = this.#kernel.read<Approval>(SYSTEM_SPACE, `approval/${id}`);
    return approval && this.#time.withClockExpiry(approval);
  }

  /** Those that are pending or approved, and have not expired, oldest first. */
  live(now: number): Approval[] {
    return this.#kernel
      .scan<string>(SYSTEM_SPACE, { prefix: "request/" })
      .flatMap(({ value }) => this.get(value) ?? [])
      .filter(({ expires }) => now < expires)
      .sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
  }

  /** The approval that a run with this actor and digest is the retry of. */
  retriedBy(actor: Actor, digest: Hash, now: number): Approval | undefined {
    this.#approved ??= this.live(now).filter(({ status }) => status === "approved");
    return this.#approved.find(({ id, change, expires, actor: asker }) => {
      return (
        change.run.digest === digest && sameActor(asker, actor) && now < expires && this.get(id)?.status === "approved"
      );
    });
  }
}
