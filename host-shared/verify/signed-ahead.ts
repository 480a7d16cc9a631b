import { parseEntry } from "../history/entries.ts";
import type { Platform } from "../ports.ts";
import type { Entry } from "../protocol/entry.ts";
import type { Bytes } from "../protocol/json.ts";
import { hasGoodSignature } from "./export-checks.ts";

const GROUP_SIZE = 256;

/** `entry` is absent if the bytes are not one. */
export type SignedStep = { bytes: Bytes; entry?: Entry; signed: boolean };

/**
 * Entries in groups, with their signatures checked. The host checks the next group's on other threads while the caller
 * works on this one. An error in reading comes after the entries before it.
 */
export async function* signedAhead(platform: Platform, batches: AsyncIterable<Bytes[]>): AsyncGenerator<SignedStep[]> {
  let waiting: Promise<SignedStep[]> | undefined;
  try {
    for await (const batch of batches) {
      for (let at = 0; at < batch.length; at += GROUP_SIZE) {
        const ready = waiting;
        waiting = Promise.all(batch.slice(at, at + GROUP_SIZE).map((bytes) => checkSignature(platform, bytes)));
        if (ready) yield await ready;
      }
    }
  } catch (error) {
    if (waiting) yield await waiting;
    throw error;
  }
  if (waiting) yield await waiting;
}

async function checkSignature(platform: Platform, bytes: Bytes): Promise<SignedStep> {
  try {
    const entry = parseEntry(bytes);
    return { bytes, entry, signed: await hasGoodSignature(platform, entry.receipt) };
  } catch {
    return { bytes, signed: false };
  }
}
