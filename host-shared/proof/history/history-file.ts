import { failure } from "../../base/errors/failure.ts";
import { type ByteSource, FRAME_HEADER, readFrames } from "../../base/frames.ts";
import type { History } from "../../base/ports.ts";
import { fromUtf8 } from "../../base/values/json.ts";
import { ExportReader, isExport } from "./export-reader.ts";

/** A log, read in place. `vault` is a live one, whose tail may be torn, and `log` has no blobs beside it. */
export type LogHistory = History & { kind: "vault" | "vault-file" | "log"; size?: number; length?: number };

/** All that can be verified. */
export type HistorySource = LogHistory | ExportReader;

export function blobSource(blob: Blob): ByteSource {
  return {
    size: blob.size,
    read: async (offset, length) => new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer()),
  };
}

/** An export, a step proof or a bare log, told apart by their first bytes. */
export async function openHistoryFile(source: ByteSource): Promise<HistorySource> {
  if (await isExport(source)) return ExportReader.open(source);
  if (source.size === 0) throw failure("log_empty");
  const start = await source.read(0, FRAME_HEADER + 2);
  if (fromUtf8(start.subarray(FRAME_HEADER)) !== '{"' || (start[0] ?? 0) > 1) throw failure("not_a_history");
  return {
    kind: "log",
    size: source.size,
    blob: async () => undefined,
    async *entries(from = 0) {
      let skip = from;
      for await (const batch of readFrames(source)) {
        if (skip < batch.length) yield batch.slice(skip);
        skip = Math.max(0, skip - batch.length);
      }
    },
  };
}
