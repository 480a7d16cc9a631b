import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { type ByteSource, readFrames } from "../../../host-shared/base/frames.ts";
import { fromUtf8 } from "../../../host-shared/base/values/json.ts";
import { OWNER_ONLY, readIfPresent } from "./files.ts";

const STRIDE = 64;
/** Enough of an entry's end to hold its sequence, signature, timestamp and version. */
const RECEIPT_END = 256;

export type LogPosition = { sequence: number; offset: number };
const LOG_START: LogPosition = { sequence: 0, offset: 0 };

/** Where every 64th entry starts. It is a cache, so each offset is checked against the log before it is used. */
export class LogIndex {
  readonly #file: string;
  #offsets: number[];
  #saved: number;

  private constructor(file: string, offsets: number[]) {
    this.#file = file;
    this.#offsets = offsets;
    this.#saved = offsets.length;
  }

  static async load(cacheFolder: string): Promise<LogIndex> {
    const file = join(cacheFolder, "offsets");
    const bytes = (await readIfPresent(file).catch(() => undefined)) ?? Buffer.alloc(0);
    return new LogIndex(
      file,
      Array.from({ length: bytes.length >> 3 }, (_, i) => bytes.readDoubleBE(8 * i)),
    );
  }

  /** The nearest known entry at or before a sequence. */
  async seek(log: ByteSource, sequence: number): Promise<LogPosition> {
    const slot = Math.min(Math.floor(sequence / STRIDE), this.#offsets.length - 1);
    const position = { sequence: slot * STRIDE, offset: this.#offsets[slot] ?? 0 };
    return slot > 0 && (await startsAt(log, position)) ? position : LOG_START;
  }

  note(sequence: number, offset: number): void {
    if (sequence === this.#offsets.length * STRIDE) this.#offsets.push(offset);
  }

  save(): void {
    const fresh = this.#offsets.slice(this.#saved);
    const bytes = Buffer.alloc(8 * fresh.length);
    for (const [i, offset] of fresh.entries()) bytes.writeDoubleBE(offset, 8 * i);
    appendFileSync(this.#file, bytes, { mode: OWNER_ONLY });
    this.#saved = this.#offsets.length;
  }

  /** Without it, opening checks every frame. */
  forget(): void {
    rmSync(this.#file, { force: true });
    this.#offsets = [];
    this.#saved = 0;
  }
}

async function startsAt(log: ByteSource, { sequence, offset }: LogPosition): Promise<boolean> {
  if (!Number.isSafeInteger(offset) || offset < 0) return false;
  try {
    for await (const [entry] of readFrames(log, offset)) {
      return fromUtf8(entry?.subarray(-RECEIPT_END) ?? new Uint8Array()).includes(`"sequence":${sequence},`);
    }
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
  }
  return false;
}
