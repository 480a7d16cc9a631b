// Case and accents are folded here, not by the host, whose Unicode tables vary with its version.

import { casemap } from "util/casemap";

/** Between words. */
export const BREAK: u32 = 0;
/** An accent, vowel point or joiner: dropped, without ending the word. */
export const SILENT: u32 = 1;

// The base letters of U+00C0 to U+017F, and of the Vietnamese letters from U+1EA0, which come in pairs.
const LATIN =
  "aaaaaaaceeeeiiiidnooooo ouuuuytsaaaaaaaceeeeiiiidnooooo ouuuuyty" +
  "aaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiiiiijjkkklllllll" +
  "lllnnnnnnnnnoooooooorrrrrrssssssssttttttuuuuuuuuuuuuwwyyyzzzzzzs";
const VIETNAMESE = "aaaaaaaaaaaaeeeeeeeeiioooooooooooouuuuuuuyyyy";
// Other lower-case letters, each followed by the one that it is read as.
const VARIANTS = "ơoưușsțtάαέεήηίιϊιΐιόούυϋυώωςσёеأاإاآاةهىيیيکكךכםמןנףפץצ";

/** A character as it is compared, or `BREAK` or `SILENT`. */
export function fold(code: u32): u32 {
  if (code < 0x80) {
    if ((code | 0x20) - 0x61 < 26) return code | 0x20;
    return code - 0x30 < 10 ? code : BREAK;
  }
  if (isSilent(code)) return SILENT;
  if (code < 0xc0 || isPunctuation(code)) return BREAK;
  if (code < 0x180) return fold(LATIN.charCodeAt(code - 0xc0));
  if (within(code, 0x1ea0, 0x1ef9)) return VIETNAMESE.charCodeAt((code - 0x1ea0) >> 1);
  if (within(code, 0xff01, 0xff5e)) return fold(code - 0xfee0);
  if (within(code, 0x660, 0x669) || within(code, 0x6f0, 0x6f9)) return 0x30 + (code & 15);
  if (code >= 0x700) return code;

  const lower: u32 = casemap(code, 0);
  for (let i = 0; i < VARIANTS.length; i += 2) if (VARIANTS.charCodeAt(i) === lower) return VARIANTS.charCodeAt(i + 1);
  return lower;
}

/** Scripts in which spaces do not separate stems: Thai, Lao, Burmese, Khmer, kana, Han and Hangul. */
export function isUnspaced(code: u32): bool {
  if (code < 0xe00) return false;
  return code <= 0xeff || within(code, 0x1000, 0x109f) || within(code, 0x1780, 0x17ff) || isEastAsian(code);
}

function isEastAsian(code: u32): bool {
  return within(code, 0x3040, 0xd7af) || within(code, 0xf900, 0xfaff) || code >= 0x20000;
}

export function isHan(code: u32): bool {
  return within(code, 0x3400, 0x9fff);
}

/** Hebrew and Arabic, whose stems are short and take prefixes. */
export function isSemitic(code: u32): bool {
  return within(code, 0x5d0, 0x6ff);
}

function isSilent(code: u32): bool {
  return (
    code === 0xad ||
    code === 0x640 ||
    within(code, 0x300, 0x36f) ||
    within(code, 0x591, 0x5bd) ||
    within(code, 0x5bf, 0x5c7) ||
    within(code, 0x64b, 0x65f) ||
    within(code, 0x200c, 0x200f)
  );
}

function isPunctuation(code: u32): bool {
  return (
    code === 0x5be ||
    within(code, 0x600, 0x61f) ||
    within(code, 0x964, 0x965) ||
    within(code, 0x2000, 0x303f) ||
    code === 0x30fb ||
    within(code, 0xfe00, 0xfe6f) ||
    within(code, 0x1f000, 0x1faff)
  );
}

function within(code: u32, first: u32, last: u32): bool {
  return code - first <= last - first;
}
