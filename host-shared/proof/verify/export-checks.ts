// What an export holds besides its steps. Each function throws at the first fault.

import { failure } from "../../base/errors/failure.ts";
import { parseEntry } from "../../base/log-entries.ts";
import type { Platform } from "../../base/ports.ts";
import { hasGoodSignature } from "../../base/signature.ts";
import type { Entry } from "../../base/values/entry.ts";
import { encodeJson } from "../../base/values/json.ts";
import type { Kernel } from "../../runtime/kernel/kernel.ts";
import { isSignedCheckpoint, parseCheckpoint } from "../history/checkpoint.ts";
import type { ExportReader } from "../history/export-reader.ts";
import { checkOwnHashes } from "./after-break.ts";
import type { Pins } from "./pins.ts";
import type { Report } from "./report.ts";

const damaged = (problem: string): Error => failure("export_damaged", { problem });

/** Puts the kernel where a range starts. Its first step's links then vouch for the receipt and the witness. */
export async function startRange(platform: Platform, kernel: Kernel, source: ExportReader, pins: Pins): Promise<void> {
  const { previous } = source.contents;
  if (!previous) return;
  const witness = await source.witness();
  try {
    kernel.restore(witness, previous);
  } catch {
    throw damaged("has a witness that does not match the receipt before its first step");
  }
  if (!(await hasGoodSignature(platform, previous))) throw damaged("has a bad signature before its first step");
  pins.see(previous);
  pins.see({ sequence: previous.sequence - 1, receiptHash: previous.previousReceiptHash ?? "" });
}

/** Call once its steps have passed. */
export async function finishExport(
  platform: Platform,
  kernel: Kernel,
  source: ExportReader,
  report: Report,
  pins: Pins,
): Promise<void> {
  const { kind, to, checkpoint: note, prune, mailPrune } = source.contents;
  const last = report.from + report.steps - 1;
  if (last !== to) throw damaged(`should end at step ${to}, but ends at step ${last}`);

  if (note !== undefined) {
    const checkpoint = parseCheckpoint(note);
    const { publicKey, sequence, receiptHash } = checkpoint;
    const agrees = sequence === to ? receiptHash === report.receiptHash : sequence > to && kind !== "vault";
    if (!agrees || publicKey !== report.publicKey || !(await isSignedCheckpoint(platform, checkpoint))) {
      throw damaged("does not agree with the checkpoint inside it");
    }
    report.exportedAt = sequence;
    pins.see(checkpoint);
    // From step 0 to the newest is a whole history, whatever the file calls itself.
    if (kind === "range" && report.from === 0 && sequence === to) report.source = "export";
  } else {
    report.notices.push("It carries no checkpoint: it came from a read-only or damaged vault, or has been repacked.");
  }

  for (const carried of [prune, mailPrune ?? undefined]) {
    if (carried === undefined) continue;
    const entry = parseEntry(encodeJson(carried));
    if (entry.receipt.sequence <= to || !(await isStepOf(platform, kernel, entry, report.publicKey))) {
      throw damaged("accounts for missing blobs with a step that its key did not sign, or that is not a later one");
    }
    pins.see(entry.receipt);
    const notice = `It cites step ${entry.receipt.sequence} for blobs that are gone. The key signed that prune, but the file cannot show that it is part of this history.`;
    if (!report.notices.includes(notice)) report.notices.push(notice);
  }
  if (report.quick) return;
  for await (const { hash, bytes } of source.blobs.unread()) {
    if ((await platform.sha256(bytes)) !== hash) throw failure("blob_damaged", { hash });
  }
}

/** Whether the key signed every byte of an entry that stands outside the chain. */
async function isStepOf(platform: Platform, kernel: Kernel, entry: Entry, publicKey?: string): Promise<boolean> {
  try {
    checkOwnHashes(kernel, entry);
  } catch {
    return false;
  }
  return entry.receipt.publicKey === publicKey && hasGoodSignature(platform, entry.receipt);
}
