import type { StoredCookie } from "../cookies/jar.ts";
import type { WebRequest } from "../http/http.ts";
import type { PolicyHistory } from "../policy/origin-policy.ts";
import type { CredentialKind } from "../secrets/classify.ts";
import type { Needle } from "../secrets/keyring.ts";

/** What a hop inherits from the redirects that led to it. It holds secrets, and must not be recorded. */
export type RedirectHistory = PolicyHistory & {
  hasChanged: boolean;
  /** A hop presented a credential. Every site that it leads to may then set a login's cookies. */
  isLoggingIn: boolean;
  /** The latest hop carried a credential. */
  isLoggedIn: boolean;
  /** Those sent or set on any hop. A later response may echo them, as it may the credentials that were `sent`. */
  cookies: ReadonlyMap<string, StoredCookie>;
  sent: readonly Needle[];
  filled: ReadonlyMap<string, CredentialKind>;
};

export const emptyHistory = (first: WebRequest, { href }: URL): RedirectHistory => ({
  first,
  firstUrl: href,
  writtenAheadTo: [],
  hasChanged: false,
  isLoggingIn: false,
  isLoggedIn: false,
  cookies: new Map(),
  sent: [],
  filled: new Map(),
});
