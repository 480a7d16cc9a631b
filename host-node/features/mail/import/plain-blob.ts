/**
 * All that the MIME parser asks of a `Blob`, which it makes for each part only to join bytes. Node's own takes a fifth
 * of an import's parsing, so the reading thread, where nothing else runs, has this in its place.
 */
export class PlainBlob {
  readonly #parts: Uint8Array[];

  constructor(parts: Uint8Array[]) {
    this.#parts = parts;
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    const joined = new Uint8Array(this.#parts.reduce((size, { length }) => size + length, 0));
    let at = 0;
    for (const part of this.#parts) {
      joined.set(part, at);
      at += part.length;
    }
    return joined.buffer;
  }
}
