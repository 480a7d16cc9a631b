// Matches text against the example phrases of manifests. The host's fast map and the `ai.parse_intent` dApp share it.

import type { JsonObject } from "../../base/values/json.ts";
import type { IntentDeclaration } from "../../base/values/manifest.ts";

export type Intents = Record<string, IntentDeclaration>;
export type Proposal = { action: string; payload: JsonObject };
/** `confidence` is in hundredths. */
export type Match = Proposal & { confidence: number };
export type Slot = { field: string; contactDetail?: string };

type Word = { plain: string; start: number; end: number };
type Field = { type?: string | string[]; maxLength?: number };

export const EXACT = 100;
const DOUBTFUL = 60;
/** A field that takes this much is prose, in which "and" and "not" are only words. */
const PROSE_LENGTH = 1000;
const NEGATION = /^(?:not|no|never|dont|cannot|cancel|undo|stop|without|except|unless|\w+n['’]t)$/;
const JOINER = /^(?:and|then|also|plus|or|but|&|\+)$/;
const QUALIFIER = new Set(
  partsOf(
    "with for to from if when at on in as by every after before until instead maybe please thanks " +
      "now later today tonight tomorrow again twice",
  ),
);

function wordsOf(text: string): Word[] {
  return Array.from(text.matchAll(/\S+/g), ({ 0: word, index }) => {
    return { plain: word.toLowerCase(), start: index, end: index + word.length };
  });
}

/** Reads `{field}` or `{field:contact.DETAIL}`. */
export function slotOf(part: string): Slot | undefined {
  const [, field, contactDetail] = /^\{([^{}:]+)(?::contact\.(\w+))?\}$/.exec(part) ?? [];
  return field ? { field, contactDetail } : undefined;
}

export function partsOf(phrase: string): string[] {
  return phrase.match(/\S+/g) ?? [];
}

export const isNegated = (text: string): boolean =>
  wordsOf(text).some(({ plain }) => NEGATION.test(plain.replace(/[,.!]$/, "")));
export const isCompound = (text: string): boolean =>
  /[;\n]|[,.!?] /.test(text) || wordsOf(text).some(({ plain }) => JOINER.test(plain));

/** Only what has one reading: `1000` and `1,000`, but not `1.000`, `5.5` or `5k`. */
export function wholeNumber(word: string): number | undefined {
  const value = /^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)$/.test(word) ? Number(word.replaceAll(",", "")) : Number.NaN;
  return Number.isSafeInteger(value) && !Object.is(value, -0) ? value : undefined;
}

/** The fitting phrase with the most fixed words. Two that fit equally well, and disagree, make it doubtful. */
export function matchPhrases(text: string, intents: Intents): Match | undefined {
  const words = wordsOf(text);
  const phrases = Object.entries(intents).flatMap(([action, { examples = [], input }]) =>
    examples.map((phrase) => ({ action, parts: partsOf(phrase), fields: (input?.properties ?? {}) as JsonObject })),
  );
  const verbs = new Set(phrases.map(({ parts }) => parts[0]?.toLowerCase()));
  const hasSecondRequest = words.some(({ plain, end }, i) => {
    const next = words[i + 1];
    if (!next || !verbs.has(next.plain)) return false;
    return JOINER.test(plain) || /[;,.!?]$/.test(plain) || text.slice(end, next.start).includes("\n");
  });

  let best: Match | undefined;
  let mostFixed = 0;
  for (const { action, parts, fields } of phrases) {
    const fixed = parts.filter((part) => !slotOf(part)).length;
    const filled = fixed > 0 && fixed >= mostFixed ? fill(text, words, parts, fields) : undefined;
    if (!filled) continue;
    if (best && fixed === mostFixed) {
      if (JSON.stringify([best.action, best.payload]) !== JSON.stringify([action, filled.payload])) {
        best.confidence = DOUBTFUL;
      }
      continue;
    }
    best = { action, payload: filled.payload, confidence: filled.isSure && !hasSecondRequest ? EXACT : DOUBTFUL };
    mostFixed = fixed;
  }
  return best;
}

/** One pass with no backtracking. A schema's `pattern` is left to the sandbox, where it runs on fuel. */
function fill(
  text: string,
  words: Word[],
  parts: string[],
  fields: JsonObject,
): { payload: JsonObject; isSure: boolean } | undefined {
  const values: [string, string | number][] = [];
  let isSure = true;
  let at = 0;
  for (const [index, part] of parts.entries()) {
    const first = words[at];
    const slot = slotOf(part);
    if (!first || (!slot && first.plain !== part.toLowerCase())) return undefined;
    at++;
    if (!slot) continue;

    const { type = "string", maxLength = 0 } = (fields[slot.field] ?? {}) as Field;
    const types = [type].flat();
    if (types.includes("integer") || types.includes("number")) {
      const value = wholeNumber(first.plain);
      if (value === undefined) return undefined;
      values.push([slot.field, value]);
      continue;
    }
    if (!types.includes("string")) return undefined;

    const next = parts[index + 1]?.toLowerCase();
    const furthest = words.length - (parts.length - index - 1);
    while (at < furthest && words[at]?.plain !== next) at++;
    const value = text.slice(first.start, words[at - 1]?.end);
    const isProse = maxLength >= PROSE_LENGTH && next === undefined && index > 0;
    // A suggestion that was sent back unfilled still has its `{slot}`.
    if (value === `{${slot.field}}` || (!isProse && !isPlainValue(value))) isSure = false;
    values.push([slot.field, value]);
  }
  return at === words.length ? { payload: Object.fromEntries(values), isSure } : undefined;
}

function isPlainValue(value: string): boolean {
  const isQualified = wordsOf(value).some(({ plain }) => QUALIFIER.has(plain));
  return !isQualified && !isNegated(value) && !isCompound(value) && !/[.,?!]$/.test(value);
}
