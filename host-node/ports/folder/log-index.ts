import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { type ByteSource, readFrames } from "../../../host-shared/base/frames.ts";
import type { Span } from "../../../host-shared/base/ports.ts";
import { type Bytes, fromUtf8 } from "../../../host-shared/base/values/json.ts";
import { OWNER_ONLY, readIfPresent } from "./files.ts";
import { LogOutline } from "./log-outline.ts";

const STRIDE = 64;
/** Enough of an entry's end to hold its sequence, signature, timestamp and version. */
const RECEIPT_END = 256;

export type LogPosition = { sequence: number; offset: number };
const LOG_START: LogPosition = { sequence: 0, offset: 0 };

/** Where every 64th entry starts. It is a cache, so each offset is checked against the log before it is used. */
export class LogIndex {
  readonly #file: string;
  readonly #outline: LogOutline;
  #offsets: number[];
  #saved: number;

  private constructor(file: string, offsets: number[], outline: LogOutline) {
    this.#outline = outline;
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
      await LogOutline.load(join(cacheFolder, "outline")),
    );
  }

  /** The nearest known entry at or before a sequence. */
  async seek(log: ByteSource, sequence: number): Promise<LogPosition> {
    const slot = Math.min(Math.floor(sequence / STRIDE), this.#offsets.length - 1);
    const position = { sequence: slot * STRIDE, offset: this.#offsets[slot] ?? 0 };
    return slot > 0 && (await startsAt(log, position)) ? position : LOG_START;
  }

  /** Returns true if the outline has a span between each offset and the next. */
  isOutlined(): boolean {
    const { spans } = this.#outline;
    const fits = spans.every((span, slot) => span?.end === this.#offsets[slot + 1]);
    return fits && spans.length === Math.max(0, this.#offsets.length - 1);
  }

  get spans(): Span[] {
    return this.#outline.spans;
  }

  note(sequence: number, offset: number, entry: Bytes): void {
    if (sequence === this.#offsets.length * STRIDE) {
      if (sequence > 0) this.#outline.close(sequence - STRIDE, sequence - 1, offset);
      this.#offsets.push(offset);
    }
    this.#outline.note(entry);
  }

  save(): void {
    this.#outline.save();
    const fresh = this.#offsets.slice(this.#saved);
    const bytes = Buffer.alloc(8 * fresh.length);
    for (const [i, offset] of fresh.entries()) bytes.writeDoubleBE(offset, 8 * i);
    appendFileSync(this.#file, bytes, { mode: OWNER_ONLY });
    this.#saved = this.#offsets.length;
  }

  /** Without it, opening checks every frame. */
  forget(): void {
    rmSync(this.#file, { force: true });
    this.#outline.forget();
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
