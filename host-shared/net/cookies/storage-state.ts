import { invalidInput } from "../../base/errors/failure.ts";
import type { Json } from "../../base/values/json.ts";
import { parseWebUrl } from "../../base/web-url.ts";
import type { StoredCookie, StoredItems } from "./jar.ts";

/** The cookies in the text of a file that Playwright's `storageState` wrote. An error never quotes it. */
export function cookiesOfStorageState(text: Json | undefined): StoredCookie[] {
  let cookies: unknown;
  try {
    cookies = JSON.parse(String(text).replace(/^\ufeff/, "")).cookies;
  } catch {}
  if (!Array.isArray(cookies))
    throw invalidInput("state", 'must be the text of a Playwright storage-state file: JSON with a "cookies" list');

  return cookies.map((cookie, index) => {
    const { name, value, domain, path = "/", expires, secure, httpOnly, sameSite } = Object(cookie);
    if (![name, value, domain, path].every((field) => typeof field === "string"))
      throw invalidInput(`cookies[${index}]`, "needs a name, a value and a domain");
    return {
      name,
      value,
      domain: domain.replace(/^\.|[[\]]/g, "").toLowerCase(),
      hostOnly: !domain.startsWith("."),
      path,
      // Seconds, or -1 for a session's cookie.
      expires: typeof expires === "number" && expires >= 0 ? Math.min(Math.round(expires * 1000), 8e15) : undefined,
      secure: secure === true,
      httpOnly: httpOnly === true,
      sameSite: /^(lax|strict)$/i.test(sameSite) ? sameSite.toLowerCase() : undefined,
    };
  });
}

/** The localStorage in a text that `cookiesOfStorageState` has accepted. */
export function itemsOfStorageState(text: Json | undefined): StoredItems {
  const { origins } = JSON.parse(String(text).replace(/^\ufeff/, ""));
  return (Array.isArray(origins) ? origins : []).map((entry, index) => {
    const { origin, localStorage = [] } = Object(entry);
    const items = [localStorage].flat().map((item): [string, string] => [item?.name, item?.value]);
    if (![origin, ...items.flat()].every((field) => typeof field === "string"))
      throw invalidInput(`origins[${index}]`, "needs an origin, and a name and a value for each item");
    return [parseWebUrl(origin, `origins[${index}]`).origin, items];
  });
}
