import { parseEntry } from "../../base/log-entries.ts";
import type { Platform } from "../../base/ports.ts";
import { hasGoodSignature } from "../../base/signature.ts";
import { skim } from "../../base/skim.ts";
import type { Entry } from "../../base/values/entry.ts";
import type { Bytes } from "../../base/values/json.ts";

const BYTES_AHEAD = 256 << 10;

/** `entry` is absent if the bytes are not one, and is only their outline if they are dense. */
export type SignedStep = { bytes: Bytes; entry?: Entry; isOutline?: boolean; signed: boolean };

/**
 * Entries with their signatures checked, which the host does on other threads while the caller works on earlier ones.
 * One check starts for each entry taken, since a burst of them would crowd the caller off its core. An error in reading
 * comes after the entries before it.
 */
export async function* signedAhead(platform: Platform, batches: AsyncIterable<Bytes[]>): AsyncGenerator<SignedStep> {
  const checking: Promise<SignedStep>[] = [];
  let ahead = 0;
  try {
    for await (const batch of batches) {
      for (const bytes of batch) {
        checking.push(checkSignature(platform, bytes));
        ahead += bytes.length;
        while (ahead > BYTES_AHEAD) {
          const step = await (checking.shift() as Promise<SignedStep>);
          ahead -= step.bytes.length;
          yield step;
        }
      }
    }
  } catch (error) {
    yield* checking;
    throw error;
  }
  yield* checking;
}

async function checkSignature(platform: Platform, bytes: Bytes): Promise<SignedStep> {
  try {
    const skimmed = skim(bytes);
    const entry = parseEntry(skimmed);
    return { bytes, entry, isOutline: skimmed !== bytes, signed: await hasGoodSignature(platform, entry.receipt) };
  } catch {
    return { bytes, signed: false };
  }
}
