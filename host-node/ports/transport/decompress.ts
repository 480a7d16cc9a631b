import { pipeline, Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createInflate, createInflateRaw } from "node:zlib";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { gunzip } from "./gunzip.ts";

export const ACCEPT_ENCODING = "gzip, deflate, br";

const MAX_CODINGS = 3;
// Each chunk costs a trip to the thread pool, and most pages fit in one of this size.
const options = { chunkSize: 256 * 1024 };

const DECODERS = new Map<string, (body: AsyncIterable<Bytes>) => AsyncIterable<Bytes>>([
  ["gzip", (body) => gunzip(body, options)],
  ["x-gzip", (body) => gunzip(body, options)],
  ["br", (body) => decode(body, () => createBrotliDecompress(options))],
  // Some servers leave out the zlib wrapper, whose first byte ends in 8.
  ["deflate", (body) => decode(body, (first) => ((first & 0x0f) === 8 ? createInflate : createInflateRaw)(options))],
]);

/** Decodes no faster than it is read, so a reader that stops at a limit stops a compression bomb too. */
export async function* decompress(body: AsyncIterable<Bytes>, contentEncoding: string = ""): AsyncGenerator<Bytes> {
  const codings = contentEncoding.toLowerCase().split(/\s*,\s*/);
  const unasked = codings.find((coding) => ["zstd", "compress"].includes(coding));
  if (unasked) throw failure("unsupported", { feature: `The content encoding ${unasked}` });
  // Browsers ignore other names, such as `none` and `utf-8`.
  const decoders = codings.flatMap((coding) => DECODERS.get(coding) ?? []);
  if (decoders.length > MAX_CODINGS)
    throw failure("limit_exceeded", { what: "The number of content encodings", limit: MAX_CODINGS });
  yield* decoders.reduceRight((encoded, decoder) => decoder(encoded), body);
}

async function* decode(
  body: AsyncIterable<Bytes>,
  decoderFor: (firstByte: number) => Transform,
): AsyncGenerator<Bytes> {
  const chunks = body[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  const decoder = decoderFor(first.value[0] ?? 0);
  decoder.write(first.value);
  // A failure of either stream reaches the reader through the decoder.
  yield* pipeline(Readable.from({ [Symbol.asyncIterator]: () => chunks }), decoder, () => {});
}
