import { percentDecoded } from "../../base/values/percent-decoded.ts";
import type { Needle } from "../secrets/keyring.ts";
import { MIN_SECRET_BYTES } from "../secrets/redactor.ts";
import type { StoredCookie } from "./jar.ts";

const MAX_NEEDLES = 48;
const CREDENTIAL_NAME = /sess|sid|token|auth|key|secret|jwt|login|remember|[cx]srf/i;
const WORDS = /^(?:[A-Z]?[a-z]{1,14}(?![a-z])[ _/-]?){1,4}$/;
const RANDOM_RUN = /(?=[a-z]{0,64}\d)(?=\d{0,64}[a-z])[a-z\d]{12}|^[\da-f]{8}(?:-[\da-f]{4}){3}-/i;

/** A cookie's value as a server reads it. */
export const plainValueOf = (value: string): string => percentDecoded(value.replace(/^"(.*)"$/, "$1"));

const isCredential = ({ name, httpOnly }: StoredCookie): boolean => httpOnly || CREDENTIAL_NAME.test(name);

/** Each costs a search of the page, so a site that sets very many has its likeliest credentials looked for. */
export const needlesOfCookies = (cookies: StoredCookie[]): Needle[] =>
  cookies
    .toSorted((a, b) => Number(isCredential(b)) - Number(isCredential(a)))
    .flatMap(needlesOfCookie)
    .slice(0, MAX_NEEDLES);

/**
 * A value that could be a credential is looked for everywhere. Any other, such as `Europe/Lisbon`, may be in a page
 * for its own sake, so it counts only after its cookie's name, as an echo of the header has it.
 */
function needlesOfCookie(cookie: StoredCookie): Needle[] {
  const { name, value, known } = cookie;
  const text = plainValueOf(value);
  if (known || text.length < MIN_SECRET_BYTES) return [];
  const needle = { label: "cookie", text, travels: true };
  if (isCredential(cookie) ? !WORDS.test(text) : RANDOM_RUN.test(text)) return [needle];

  const standsAt = (before: string): boolean => {
    const label = before.replace(/(?:=|(?:["']|&[#\w]+;): ?)(?:\\?["']|&[#\w]+;)?$/, "");
    return label !== before && label.endsWith(name) && !/(?:[?&\w-]|&amp;)$/.test(label.slice(0, -name.length));
  };
  return [{ ...needle, standsAt }];
}
