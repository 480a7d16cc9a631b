// What to look for in the answer to a request that carried credentials. An answer is where a site is likeliest to
// repeat one, so it is searched for shorter and more altered text than any other page.

import { toHex } from "../../base/values/hex.ts";
import { utf8 } from "../../base/values/json.ts";
import { isPlainWords } from "./classify.ts";
import type { Needle } from "./keyring.ts";
import { MIN_SECRET_BYTES } from "./redactor.ts";
import { groupingsOf, inBase64 } from "./spellings.ts";

/** As long as a one-time code. Anything shorter is a price or a year as often as not. */
const MIN_ALONE = 6;

/** `field` is the name under which the text was sent. */
export function needlesOfSent(needle: Needle, field?: string): Needle[] {
  const { text } = needle;
  const named = field ? [{ ...needle, standsAt: afterName(field) }] : [];
  if (isPlainWords(text) || text.length < MIN_ALONE) return named;
  if (utf8(text).length < MIN_SECRET_BYTES) return [...named, { ...needle, anyCase: true, standsAt: isAlone }];
  if (needle.travels) return groupingsOf(text).map((each) => ({ ...needle, text: each }));
  const altered = [text.toUpperCase(), text.toLowerCase(), [...text].reverse().join(""), toHex(utf8(text))];
  return [...new Set([text, ...altered, ...inBase64(text)])].map((each) => ({ ...needle, text: each }));
}

const isAlone = (before: string, after: string): boolean =>
  !/(?<!%[\dA-F]|\\)[A-Za-z\d]$/.test(before) && !/^[A-Za-z\d]/.test(after);

/** As in `pin=1234` or `"pin": "1234"`. */
const afterName =
  (field: string) =>
  (before: string, after: string): boolean => {
    const name = before.replace(/(?:\\?["']|&[#\w]+;)?[=:] ?\[?(?:\\?["']|&[#\w]+;)?$/, "");
    return name !== before && name.endsWith(field) && isAlone(name.slice(0, -field.length), after);
  };
