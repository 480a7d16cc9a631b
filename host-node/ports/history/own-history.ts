import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { History } from "../../../host-shared/base/ports.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { readVault } from "../folder/file-store.ts";

/** The operator's own vault, read beside its daemon or without one. Close it afterwards. */
export async function openOwnHistory(vault: string): Promise<History & { close(): void }> {
  const history = await readVault(vault, { isOwn: true });
  return { ...history, entries: (from) => wholeEntries(history, from) };
}

/** A live vault's log may end in an append that is under way, which is no damage. */
async function* wholeEntries(history: History, from?: number): AsyncGenerator<Bytes[]> {
  try {
    yield* history.entries(from);
  } catch (error) {
    if (!(error instanceof CounterfoilError && error.data.torn && error.data.incomplete)) throw error;
  }
}
