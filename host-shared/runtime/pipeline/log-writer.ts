import { isDiskFull } from "../../base/errors/disk-full.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import type { OpenStore, Signer } from "../../base/ports.ts";
import type { Entry } from "../../base/values/entry.ts";
import { fromHex, toHex } from "../../base/values/hex.ts";
import { type Bytes, utf8 } from "../../base/values/json.ts";

type Waiting = { bytes: Bytes; entry: Entry; resolve(): void; reject(error: unknown): void };

const SIGNATURE_DIGITS = 128;
/** Waking a signer's threads costs nearly as much as a signature, so under load they are asked for this many at once. */
const SIGNED_TOGETHER = 16;

function safeMode(cause: unknown): CounterfoilError {
  const reason = (cause instanceof Error ? cause.message : String(cause)).replace(/\.$/, "");
  if (cause instanceof CounterfoilError && isDiskFull(cause)) {
    const message = `The vault is in safe mode, and resumes by itself once there is room. ${cause.message}`;
    return new CounterfoilError("safe_mode", message, { cause });
  }
  const isLogSound = cause instanceof CounterfoilError && (cause.retryable || cause.code === "signer_failed");
  const wayOut = isLogSound ? "close it and open it again." : "counterfoil repair";
  const remedy = `It can be read, verified and exported. Once the cause is mended: ${wayOut}`;
  return new CounterfoilError("safe_mode", `The vault is in safe mode: ${reason}. ${remedy}`, { cause });
}

/** Signs entries and makes them durable, in order. Those that are signed during one append share the next. */
export class LogWriter {
  /** Set once anything fails to become durable. The state is then ahead of the log, so nothing more may be added. */
  failure?: CounterfoilError;
  #announceFailure!: () => void;
  readonly failed: Promise<void> = new Promise((resolve) => (this.#announceFailure = resolve));
  readonly #store: OpenStore;
  readonly #signer: Signer;
  readonly #onDurable: (entry: Entry) => void;
  /** An entry passes from `unsigned`, through a batch of `signing`, to `signed`. */
  #unsigned: Waiting[] = [];
  #signing: Promise<void> = Promise.resolve();
  #signed: Waiting[] = [];
  #unwritten = 0;
  #writing = false;
  #newest: Promise<void> = Promise.resolve();

  constructor(store: OpenStore, signer: Signer, onDurable: (entry: Entry) => void) {
    this.#store = store;
    this.#signer = signer;
    this.#onDurable = onDurable;
  }

  /** Fills in the signature, in `entry` and in its `bytes`. Resolves once it is durable. */
  append(bytes: Bytes, entry: Entry): Promise<void> {
    this.#newest = new Promise((resolve, reject) => this.#unsigned.push({ bytes, entry, resolve, reject }));
    if (++this.#unwritten === 1 || this.#unsigned.length === SIGNED_TOGETHER) this.#signBatch();
    return this.#newest;
  }

  /** Resolves once all that has been appended so far is durable. */
  flushed(): Promise<void> {
    return this.#newest;
  }

  fail(cause: unknown): CounterfoilError {
    this.failure ??= safeMode(cause);
    this.#announceFailure();
    return this.failure;
  }

  #signBatch(): void {
    const batch = this.#unsigned;
    if (batch.length === 0) return;
    this.#unsigned = [];
    const signatures = Promise.all(batch.map((waiting) => this.#sign(waiting))).catch((error) => this.fail(error));
    this.#signing = this.#signing.then(async () => {
      await signatures;
      this.#signed.push(...batch);
      if (!this.#writing) void this.#writeSigned();
    });
  }

  async #sign({ bytes, entry: { receipt } }: Waiting): Promise<void> {
    receipt.signature = toHex(await this.#signer.sign(fromHex(receipt.receiptHash), this.#unwritten));
    // Members are sorted, so only these follow the signature.
    const after = `","timestamp":${receipt.timestamp},"version":${receipt.version}}}`.length;
    bytes.set(utf8(receipt.signature), bytes.length - after - SIGNATURE_DIGITS);
  }

  async #writeSigned(): Promise<void> {
    this.#writing = true;
    while (this.#signed.length > 0) {
      const group = this.#signed;
      this.#signed = [];
      const failure = this.failure ?? (await this.#write(group));
      // Whatever committed meanwhile is waiting on this, and not on a full batch.
      this.#signBatch();
      this.#unwritten -= group.length;
      for (const { entry, resolve, reject } of group) {
        if (failure) reject(failure);
        else {
          resolve();
          this.#onDurable(entry);
        }
      }
    }
    this.#writing = false;
  }

  async #write(group: Waiting[]): Promise<CounterfoilError | undefined> {
    try {
      await this.#store.append(group.map(({ bytes }) => bytes));
      return undefined;
    } catch (error) {
      return this.fail(error);
    }
  }
}
