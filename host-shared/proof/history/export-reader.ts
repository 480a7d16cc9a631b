import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { type ByteSource, FRAME_HEADER, readFrames } from "../../base/frames.ts";
import type { History } from "../../base/ports.ts";
import { isDense } from "../../base/skim.ts";
import { type Bytes, decodeJson, fromUtf8, type Hash, isCount } from "../../base/values/json.ts";
import { BlobIndex } from "./blob-index.ts";
import {
  boundedWitness,
  type Contents,
  INDEX_RECORD,
  MAGIC,
  MAGIC_PREFIX,
  MAX_WITNESS,
  TRAILER,
} from "./export-format.ts";

const MAX_CONTENTS = 8 << 20;

export async function isExport(source: ByteSource): Promise<boolean> {
  return fromUtf8(await source.read(0, MAGIC_PREFIX.length)) === MAGIC_PREFIX;
}

/** An export or a step proof. Opening checks its layout and trusts nothing else in it. */
export class ExportReader implements History {
  readonly contents: Contents;
  readonly blobs: BlobIndex;
  readonly #source: ByteSource;
  /** Where batches that have been read start, so that a later read need not begin at the first entry. */
  readonly #marks: { sequence: number; offset: number }[];
  readonly #entriesEnd: number;

  private constructor(source: ByteSource, contents: Contents) {
    const entriesStart = MAGIC.length + contents.sizes.witness;
    this.contents = contents;
    this.#source = source;
    this.#marks = [{ sequence: contents.from, offset: entriesStart }];
    this.#entriesEnd = entriesStart + contents.sizes.entries;
    this.blobs = new BlobIndex(source, this.#entriesEnd, contents.sizes);
  }

  static async open(source: ByteSource): Promise<ExportReader> {
    if (source.size < MAGIC.length + TRAILER) throw cutShort();
    if (fromUtf8(await source.read(0, MAGIC.length)) !== fromUtf8(MAGIC)) {
      throw failure("unsupported", { feature: "This export's version", remedy: "Upgrade Counterfoil." });
    }
    const trailer = await source.read(source.size - TRAILER, TRAILER);
    const size = new DataView(trailer.buffer, trailer.byteOffset).getUint32(0);
    const start = source.size - TRAILER - size;
    const contents = start >= MAGIC.length && size <= MAX_CONTENTS && (await readContents(source, start, size));
    if (!contents) throw cutShort();
    if (!describes(contents, start - MAGIC.length)) {
      throw failure("export_damaged", { problem: "does not match its table of contents" });
    }
    return new ExportReader(source, contents);
  }

  /** The sequence of its first step. */
  get from(): number {
    return this.contents.from;
  }

  async witness(): Promise<Bytes> {
    return boundedWitness(await this.#source.read(MAGIC.length, this.contents.sizes.witness));
  }

  async *entries(from = 0): AsyncGenerator<Bytes[]> {
    const marks = this.#marks;
    let { sequence, offset } = marks.findLast((mark) => mark.sequence <= from) ?? (marks[0] as (typeof marks)[0]);
    for await (const batch of readFrames(this.#source, offset, this.#entriesEnd)) {
      const wanted = batch.slice(Math.max(0, from - sequence));
      sequence += batch.length;
      for (const { length } of batch) offset += FRAME_HEADER + length;
      if (sequence > (marks.at(-1)?.sequence ?? 0)) marks.push({ sequence, offset });
      if (wanted.length > 0) yield wanted;
    }
  }

  blob(hash: Hash): Promise<Bytes | undefined> {
    return this.blobs.get(hash);
  }
}

const cutShort = (): Error => failure("export_damaged", { problem: "is cut short, or damaged at its end" });

async function readContents(source: ByteSource, start: number, size: number): Promise<Contents | undefined> {
  try {
    for await (const [body] of readFrames(source, start, start + size)) {
      return body && FRAME_HEADER + body.length === size && !isDense(body) ? decodeJson<Contents>(body) : undefined;
    }
  } catch (error) {
    if (!(error instanceof CounterfoilError || error instanceof SyntaxError)) throw error;
  }
  return undefined;
}

function describes({ kind, from, to, previous, checkpoint, sizes }: Contents, size: number): boolean {
  const sections = [sizes?.witness, sizes?.entries, sizes?.blobs, sizes?.index];
  return (
    [from, to, ...sections].every(isCount) &&
    sections.reduce((sum, section) => sum + section) === size &&
    sizes.witness <= MAX_WITNESS &&
    sizes.index % INDEX_RECORD === 0 &&
    from <= to &&
    (kind === "range" || (kind === "vault" && from === 0) || (kind === "proof" && from === to)) &&
    (from === 0 ? previous === undefined && sizes.witness === 0 : previous?.sequence === from - 1) &&
    (checkpoint === undefined || typeof checkpoint === "string")
  );
}
