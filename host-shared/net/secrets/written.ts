// Replay runs a dApp again, so its calls are recorded as it made them. It names a stored secret where a credential goes.

import { hasPlaceholder } from "../../base/values/placeholder.ts";
import { isLastingCredential } from "./classify.ts";
import type { Swap } from "./slots.ts";

/** Returns the secret that a value names, as `secret:NAME` does, percent-encoded or not. */
export const secretNamedBy = (value: string): string | undefined => /^secret(?::|%3A)([\w.-]+)$/i.exec(value)?.[1];

/** Returns the name of the first parameter, header or member in which `visit` meets a credential written out. */
export function writtenCredential(visit: (swap: Swap) => unknown): string | undefined {
  let found: string | undefined;
  visit((value, _, name) => {
    if (!hasPlaceholder(value) && !secretNamedBy(value) && isLastingCredential(name, value)) found ??= name;
    return value;
  });
  return found;
}
