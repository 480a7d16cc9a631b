import { parseAddress } from "../../base/text/url.ts";
import { hasPlaceholder } from "../../base/values/placeholder.ts";
import type { Keyring } from "./keyring.ts";
import type { Swap } from "./slots.ts";

/** Runs `conceal` with a swap for the credentials that a caller wrote. Resolves once they are in the private store. */
export async function concealGiven<Value>(
  keyring: Keyring,
  url: string,
  conceal: (swap: Swap) => Value,
): Promise<Value> {
  let origin: string | undefined;
  const concealed = conceal((value, escaping) => {
    if (hasPlaceholder(value)) return value;
    origin ??= originOf(url);
    return keyring.placeholderForGiven(value, escaping, origin);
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
