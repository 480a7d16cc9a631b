// What marks a login. A cookie alone does not, since sites give cookies to anonymous visitors too.

import { latin1toString } from "@exodus/bytes/single-byte.js";
import type { URL } from "../../base/text/url.ts";
import type { WebRequest } from "../http/http.ts";

const PASSWORD_NAME = /pass(?:word|wd|phrase)\]?$/i;
const PASSWORD_IN_BODY = /pass(?:word|wd|phrase)"?\s*[:=]\s*"?[^\s"&]/i;
const KEY_NAME = /^(?:x[_-])?(?:(?:access|auth|api|private)[_-]?token|api[_-]?key)$/i;
/** What a site that knows the user hands to another: OAuth's code, a CAS ticket, a SAML assertion. */
const HANDOVER_NAME = /^(?:code|ticket|token|id_token|jwt|sso|saml(?:response|art))$/i;
const LOGIN_PATH = /\b(?:log-?[io]n|sign[_-]?in|o?auth2?|callback|magic|sso)\b/i;
const MAX_SEARCHED_BYTES = 64 << 10;

/** Returns true if a request itself holds a password, a key or a sign-in code. `url` is the one that is sent. */
export function presentsCredential(
  { form, body, headers, from, redirectedBy }: WebRequest,
  url: URL,
  followsLogin: boolean,
): boolean {
  const entries = form?.entries.filter(({ value }) => typeof value === "string" && value) ?? [];
  if (entries.some(({ name, isSecret }) => isSecret || PASSWORD_NAME.test(name))) return true;
  if (!form && body && PASSWORD_IN_BODY.test(latin1toString(body.subarray(0, MAX_SEARCHED_BYTES)))) return true;

  const names = [...url.searchParams.keys(), ...entries.map(({ name }) => name)];
  // A key in a public page's own link is the site's, and no login of the caller's.
  if (
    from === undefined &&
    redirectedBy === undefined &&
    [...names, ...Object.keys(headers)].some((name) => KEY_NAME.test(name))
  )
    return true;
  if (form && names.includes("SAMLResponse")) return true;
  // Some sites bounce every visitor through their sign-in service, so a redirect counts only from a logged-in request.
  const maySignIn = redirectedBy === undefined ? LOGIN_PATH.test(url.pathname) : followsLogin;
  return maySignIn && names.some((name) => HANDOVER_NAME.test(name));
}
