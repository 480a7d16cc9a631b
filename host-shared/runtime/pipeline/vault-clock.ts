import type { Clock } from "../../base/ports.ts";
import type { Kernel } from "../kernel/kernel.ts";

/** A smaller correction is waited out, and takes no step. */
const LEAST_SETBACK_MS = 5000;

/** Reads the host's clock, and notices when it has been set back. */
export class VaultClock {
  readonly #clock: Clock;
  readonly #kernel: Kernel;
  #latest: number;
  #readAt?: number;
  #unrecorded = 0;

  /** `latest` is the newest step's timestamp. */
  constructor(clock: Clock, kernel: Kernel, latest: number = 0) {
    this.#clock = clock;
    this.#kernel = kernel;
    this.#latest = latest;
  }

  readonly now: Clock = () => {
    const elapsed = this.#readAt === undefined ? 0 : Math.floor(performance.now() - this.#readAt);
    const reading = this.#clock();
    // An embedder's own clock need not keep pace with real time.
    if (this.#clock === Date.now) this.#readAt = performance.now();
    const behind = this.#latest + elapsed - reading;
    if (behind >= LEAST_SETBACK_MS) this.#unrecorded += behind;
    this.#latest = behind >= LEAST_SETBACK_MS ? reading : Math.max(this.#latest, reading);
    return this.#latest;
  };

  /** The time that the kernel should judge expiries by, where no step comes first to record a setback. */
  nowForKernel(): number {
    return this.now() + this.#unrecorded;
  }

  /** Returns the setback that no step has recorded yet, for the caller to record at once. */
  takeSetback(): number {
    const setback = this.#unrecorded;
    this.#unrecorded = 0;
    return setback;
  }

  /** Converts a stored expiry, which is in the kernel's steady time, to what the clock will read then. */
  withClockExpiry<Stored extends { expires?: number }>(stored: Stored): Stored {
    if (stored.expires === undefined) return stored;
    this.now();
    const setback = this.#kernel.state.clockSetback() + this.#unrecorded;
    return { ...stored, expires: stored.expires - setback };
  }
}
