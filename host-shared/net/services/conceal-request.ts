import { isObject, type Json } from "../../base/values/json.ts";
import { isCredentialHeader } from "../http/headers.ts";
import { blanked } from "../secrets/blanked.ts";
import { type Swap, swapInBody, swapInHeader, swapInUrl } from "../secrets/swap.ts";
import type { Network } from "../wire/network.ts";
import { CONCEALED } from "./concealing-service.ts";

/** Returns a `network.request` as the log holds it. One that is wrong stays wrong in the same way. */
export async function concealRequest(request: Json, network: Network): Promise<Json> {
  if (!isObject(request)) return blanked(request);
  const url = String(request.url);
  return network.concealCredentials(url, (swap) =>
    Object.fromEntries(
      Object.entries(request).map(([field, value]) => [field, concealField(field, value ?? null, swap, url)]),
    ),
  );
}

function concealField(field: string, value: Json, swap: Swap, url: string): Json {
  if (field === "method") return value;
  if (field === "body")
    return typeof value === "string"
      ? swapInBody(value, swap, url)
      : JSON.parse(swapInBody(JSON.stringify(value), swap, url));
  if (field === "url" && typeof value === "string")
    return swapInUrl(value.replace(/^((?:\s*https?:[/\\]*)?)[^/\\?#]*@/i, "$1concealed@"), swap);
  if (field !== "headers" || !isObject(value)) return blanked(value);
  return Object.fromEntries(
    Object.entries(value).map(([name, text]) => [name, concealHeader(name, text ?? null, swap)]),
  );
}

function concealHeader(name: string, value: Json, swap: Swap): Json {
  if (typeof value !== "string") return blanked(value);
  if (isCredentialHeader(name.toLowerCase())) return CONCEALED;
  // A placeholder would get a line break past the check that refuses it.
  return /[^\t -~]/.test(value) ? `${CONCEALED}\n` : swapInHeader(name, value.trim(), swap);
}
