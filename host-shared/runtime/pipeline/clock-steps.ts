import type { Entropy } from "../../base/ports.ts";
import { toHex } from "../../base/values/hex.ts";
import type { Admitted, StampedIntent } from "../kernel/kernel.ts";
import { SANDBOX_VERSION } from "../sandbox/index.ts";
import { allowances } from "./allowances.ts";
import type { Pipeline } from "./pipeline.ts";

type Parts = Pick<Pipeline, "kernel" | "time" | "journal" | "approvals">;

/** Dates intents, and takes the `system.clock` steps that keep expiries true when the host's clock goes back. */
export class ClockSteps {
  readonly #pipeline: Parts;
  readonly #entropy: Entropy;

  constructor(pipeline: Parts, entropy: Entropy) {
    this.#pipeline = pipeline;
    this.#entropy = entropy;
  }

  /** Gives an intent its time and seed, after recording any setback of the clock. */
  stamp(intent: Omit<StampedIntent, "time" | "seed">): StampedIntent {
    const time = this.#pipeline.time.now();
    const back = this.#pipeline.time.takeSetback();
    if (back > 0) this.#record(back);
    return { ...intent, time, seed: toHex(this.#entropy(16)) };
  }

  /** Dates the log past whatever has expired since its newest step, so that an earlier clock cannot revive it later. */
  async recordExpiries(): Promise<void> {
    const { journal, time, approvals } = this.#pipeline;
    const [since, now] = [journal.head?.timestamp ?? 0, time.now()];
    const back = time.takeSetback();
    const expiring = [...approvals.live(since), ...allowances(this.#pipeline)];
    if (back > 0 || expiring.some(({ expires = Infinity }) => since < expires && expires <= now)) this.#record(back);
    await journal.flushed();
  }

  /** Commits at once, so that the next step's expiries are judged with it. That step reports any failure to append. */
  #record(back: number): void {
    const { kernel, journal } = this.#pipeline;
    const intent = this.stamp({
      action: "system.clock",
      payload: { back },
      actor: { role: "operator" },
      internal: true,
    });
    const { run } = kernel.admit(intent) as Admitted;
    journal.commit(run, { sandbox: SANDBOX_VERSION }).durable.catch(() => {});
  }
}
