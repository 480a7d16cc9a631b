// The credentials that a caller writes into a request. An agent's are swapped for placeholders. A dApp's are refused,
// since replay needs its calls as it made them, so it names a stored secret instead.

import { parseAddress } from "../../base/text/url.ts";
import { hasPlaceholder } from "../../base/values/placeholder.ts";
import { isLastingCredential } from "./classify.ts";
import type { Keyring } from "./keyring.ts";
import type { Swap } from "./swap.ts";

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

/** Runs `conceal` with a swap for the credentials that a caller wrote. Resolves once they are in the private store. */
export async function concealWritten<Value>(
  keyring: Keyring,
  url: string,
  conceal: (swap: Swap) => Value,
): Promise<Value> {
  let origin: string | undefined;
  const concealed = conceal((value, escaping) => {
    if (hasPlaceholder(value)) return value;
    origin ??= originOf(url);
    return keyring.placeholderForWritten(value, escaping, origin);
  });
  if (origin !== undefined) await keyring.save();
  return concealed;
}

/** A request with no valid address is refused, so its credentials go nowhere. */
function originOf(url: string): string {
  try {
    return parseAddress(url).origin;
  } catch {
    return "";
  }
}
