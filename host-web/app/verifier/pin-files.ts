import { isHash } from "../../../host-shared/base/values/json.ts";
import { parseCheckpoints } from "../../../host-shared/proof/history/checkpoint.ts";
import type { PinOptions } from "../../../host-shared/proof/verify/pins.ts";

const LARGEST = 1_000_000;

/** The key or the checkpoints that a text file holds. A history is binary, so the checkpoint inside an export never counts. */
export async function pinsIn(file: File): Promise<PinOptions | undefined> {
  if (file.size > LARGEST) return undefined;
  const bytes = new Uint8Array(await file.arrayBuffer());
  // PowerShell redirects output as UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes).trim();
  if (text.includes("\0")) return undefined;
  if (isHash(text.toLowerCase())) return { key: text };
  try {
    return parseCheckpoints(text).length > 0 ? { checkpoint: text } : undefined;
  } catch {
    return undefined;
  }
}
