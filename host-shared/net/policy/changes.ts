// Which requests change the world.

import { lowerCase } from "../../base/text/unicode.ts";
import { URLSearchParams } from "../../base/text/url.ts";
import type { WebRequest } from "../http/http.ts";

/** Matched against a parameter's name in lower case, without punctuation. A bare `token` or `nonce` has other uses. */
const TOKEN_NAME =
  /csrf|xsrf|antiforgery|sectok|sesskey|.nonce$|^(?:form|security|authenticity|requestverification|atl|edit)(?:token|key|hash)$/;

const METHOD_OVERRIDE = /^x-(?:http-)?method(?:-override)?$/;

/** The values of the anti-forgery tokens in a URL's query. A link that has one does what a form would. */
export function antiForgeryTokens({ search }: URL): string[] {
  return [...new URLSearchParams(search.replaceAll(";", "&"))]
    .filter(([name, value]) => value && (name === "_token" || TOKEN_NAME.test(lowerCase(name).replace(/[^a-z]/g, ""))))
    .map(([, value]) => value);
}

export const hasUnsafeMethod = ({ method, headers }: WebRequest): boolean =>
  !["GET", "HEAD", "OPTIONS"].includes(method) || Object.keys(headers).some((name) => METHOD_OVERRIDE.test(name));
