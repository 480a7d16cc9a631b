import { readFile } from "node:fs/promises";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { decodeText } from "../system/saved-text.ts";

/** The same text, and so the same code hash, however an editor saved it. */
export async function readSourceText(path: string): Promise<string> {
  try {
    return decodeText(await readFile(path), "it").replace(/\r\n?/g, "\n");
  } catch (cause) {
    throw new CounterfoilError("invalid_dapp", `${path} cannot be read: ${(cause as Error).message}`, { cause });
  }
}
