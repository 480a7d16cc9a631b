import { CounterfoilError } from "../errors/error.ts";
import type { OpenStore, Signer } from "../ports.ts";
import type { Entry } from "../protocol/entry.ts";
import { fromHex, toHex } from "../protocol/hex.ts";
import { type Bytes, utf8 } from "../protocol/json.ts";

type Waiting = { bytes: Bytes; entry: Entry; signed: Promise<unknown>; resolve(): void; reject(error: unknown): void };

const SIGNATURE_DIGITS = 128;

export function safeMode(cause: unknown): CounterfoilError {
  const reason = (cause instanceof Error ? cause.message : String(cause)).replace(/\.$/, "");
  const remedy = "It can be read, verified and exported. Once the cause is mended: counterfoil repair";
  return new CounterfoilError("safe_mode", `The vault is in safe mode: ${reason}. ${remedy}`, { cause });
}

/** Signs entries and makes them durable, in order. Those that commit during one append share the next. */
export class LogWriter {
  /** Set once anything fails to become durable. The state is then ahead of the log, so nothing more may be added. */
  failure?: CounterfoilError;
  readonly #store: OpenStore;
  readonly #signer: Signer;
  readonly #onDurable: (entry: Entry) => void;
  #waiting: Waiting[] = [];
  #unwritten = 0;
  #flushing = false;
  #newest: Promise<void> = Promise.resolve();

  constructor(store: OpenStore, signer: Signer, onDurable: (entry: Entry) => void) {
    this.#store = store;
    this.#signer = signer;
    this.#onDurable = onDurable;
  }

  /** Fills in the signature, in `entry` and in its `bytes`. Resolves once it is durable. */
  append(bytes: Bytes, entry: Entry): Promise<void> {
    this.#newest = new Promise((resolve, reject) => {
      this.#unwritten++;
      const signed = this.#sign(bytes, entry).catch((error) => this.fail(error));
      this.#waiting.push({ bytes, entry, signed, resolve, reject });
      if (!this.#flushing) void this.#flush();
    });
    return this.#newest;
  }

  /** Resolves once all that has been appended so far is durable. */
  flushed(): Promise<void> {
    return this.#newest;
  }

  fail(cause: unknown): CounterfoilError {
    this.failure ??= safeMode(cause);
    return this.failure;
  }

  async #sign(bytes: Bytes, { receipt }: Entry): Promise<void> {
    receipt.signature = toHex(await this.#signer.sign(fromHex(receipt.receiptHash), this.#unwritten));
    if (receipt.signature.length !== SIGNATURE_DIGITS) throw new Error("the signer did not return 64 bytes");
    // Members are sorted, so only these follow the signature.
    const after = `","timestamp":${receipt.timestamp},"version":${receipt.version}}}`.length;
    bytes.set(utf8(receipt.signature), bytes.length - after - SIGNATURE_DIGITS);
  }

  async #flush(): Promise<void> {
    this.#flushing = true;
    while (this.#waiting.length > 0) {
      const group = this.#waiting;
      this.#waiting = [];
      for (const { signed } of group) await signed;
      const failure = this.failure ?? (await this.#write(group));
      this.#unwritten -= group.length;
      for (const { entry, resolve, reject } of group) {
        if (failure) reject(failure);
        else {
          resolve();
          this.#onDurable(entry);
        }
      }
    }
    this.#flushing = false;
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
