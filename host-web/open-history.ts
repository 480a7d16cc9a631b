import { failure } from "../host-shared/errors/failure.ts";
import { blobSource, openHistoryFile } from "../host-shared/history/history-file.ts";
import type { History } from "../host-shared/ports.ts";
import type { ByteSource } from "../host-shared/protocol/frames.ts";
import type { Bytes } from "../host-shared/protocol/json.ts";
import type { Report } from "../host-shared/verify/report.ts";
import { type VerifyOptions, verifyHistory } from "../host-shared/verify/verify.ts";
import { webPlatform } from "./platform.ts";

/** The contents of an export, a step proof or a receipts.log. */
export type HistoryInput = Blob | Uint8Array;

/**
 * Verifies offline. What is wrong with the contents is in the report.
 * @example const { ok, failure } = await verify(input.files[0], { key });
 */
export async function verify(input: HistoryInput, options?: VerifyOptions): Promise<Report> {
  const source = sourceOf(input);
  return verifyHistory(webPlatform, () => openHistoryFile(source), options);
}

/** For reading entries and blobs, with `readLog`. It does not verify them. */
export async function openHistory(input: HistoryInput): Promise<History & { from?: number; close(): void }> {
  return Object.assign(await openHistoryFile(sourceOf(input)), { close() {} });
}

export function sourceOf(input: HistoryInput): ByteSource {
  if (input instanceof Blob) return blobSource(input);
  if (input instanceof Uint8Array) return blobSource(new Blob([input as Bytes]));
  throw failure("invalid_input", { path: "The history", problem: "must be a Blob, a File or a Uint8Array" });
}
