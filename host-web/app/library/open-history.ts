import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { ByteSource } from "../../../host-shared/base/frames.ts";
import type { History } from "../../../host-shared/base/ports.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { blobSource, openHistoryFile } from "../../../host-shared/proof/history/history-file.ts";
import type { Report } from "../../../host-shared/proof/verify/report.ts";
import { type VerifyOptions, verifyHistory } from "../../../host-shared/proof/verify/verify.ts";
import { REDERIVATIONS } from "../../../host-shared/web/rederivations.ts";
import { webPlatform } from "../../ports/crypto/platform.ts";

/** The contents of an export, a step proof or a receipts.log. */
export type HistoryInput = Blob | Uint8Array;

/**
 * Verifies offline. What is wrong with the contents is in the report.
 * @example const { ok, failure } = await verify(input.files[0], { key });
 */
export async function verify(input: HistoryInput, options?: VerifyOptions): Promise<Report> {
  const source = sourceOf(input);
  return verifyHistory(webPlatform, REDERIVATIONS, () => openHistoryFile(source), options);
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
