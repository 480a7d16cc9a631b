import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** A file that is read by position, up to the size that it had when it was opened. */
export class OpenFile {
  readonly size: number;
  readonly #descriptor: number;

  constructor(path: string) {
    this.#descriptor = openSync(path, "r");
    this.size = fstatSync(this.#descriptor).size;
  }

  bytes(start: number, end: number): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(end, this.size) - start));
    return bytes.subarray(0, readSync(this.#descriptor, bytes, 0, bytes.length, start));
  }

  /** One character for each byte. */
  text(start: number, length: number): string {
    return this.bytes(start, start + length).toString("latin1");
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
