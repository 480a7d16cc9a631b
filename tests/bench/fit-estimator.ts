// Makes the token estimator's tables from o200k_base and sample text. A change to them needs a new estimator name.
//
//   npx tsx tests/bench/fit-estimator.ts DIR...   where each DIR holds gettext catalogues, as LANGUAGE/LC_MESSAGES/*.po

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decode } from "gpt-tokenizer/encoding/o200k_base";
import { MAX_BUDGET } from "../../host-shared/web/observe/index.ts";
import * as pieces from "../../host-shared/web/observe/pieces.ts";
import { observerOf } from "../support/observer.ts";
import { ALPHABETS, oddText, seeded } from "../support/odd-text.ts";
import { savedPage, savedPageNames, tokensIn } from "./reading.ts";
import { median } from "./report.ts";

const FILTER_ENTRIES = 64_000;
/** Tokens with accents or in other scripts are taken as if they were this many times as common, since each script has so few. */
const OTHER_SCRIPT_BOOST = 5;
const VOCABULARY = 199_998;
const SAMPLE_LENGTH = 900;
/** Rates are fitted so that real tokens come to this share of the estimate. More counts this many times worse than less. */
const AIM = 0.98;
const OVERRUN_PENALTY = 20;

type Sample = { group: string; weight: number; tokens: number; tally: [kind: number, count: number][] };

const boostOf = (code: number): number => (code < 0xc0 ? 1 : OTHER_SCRIPT_BOOST * (code >= 0x3040 ? 2 : 1));

function filterOfCommonTokens(characterCosts: Uint8Array): Int32Array {
  const filter = new Int32Array(pieces.FILTER_WORDS);
  const entered = new Set<number>();
  // Tokens are numbered by how common they are.
  const tokens = Array.from({ length: VOCABULARY }, (_, token) => {
    const codes = [...decodeToken(token)].map((character) => character.codePointAt(0)!);
    return {
      codes,
      rank: token / boostOf(Math.max(0, ...codes)),
    };
  });
  for (const { codes } of tokens.sort((a, b) => a.rank - b.rank)) {
    if (entered.size >= FILTER_ENTRIES) break;
    if (codes.some((code) => code === 0xfffd || characterCosts[code] !== 1 || (code >= 0x30 && code <= 0x39))) continue;
    let hash = pieces.extend(pieces.HASH_SEED, codes[0] ?? 0);
    for (const code of codes.slice(1)) {
      hash = pieces.extend(hash, code);
      entered.add(hash);
      filter[pieces.wordOf(hash)]! |= pieces.bitsOf(hash);
    }
  }
  return filter;
}

/** The decoder holds back a partial character, which the `!` of token 0 flushes. */
const decodeToken = (token: number): string => decode([token, 0]).slice(0, -1);

function runsOf(costs: Uint8Array): Uint8Array {
  const runs: number[] = [];
  for (let at = 0, length = 1; at < costs.length; at += length) {
    for (length = 1; length < 64 && costs[at + length] === costs[at]; ) length++;
    runs.push(((length - 1) << 2) | (costs[at]! - 1));
  }
  return Uint8Array.from(runs);
}

/** Text in which every three characters are found in the original. It stands in for verse, names and rare words. */
function babble(original: string, random: () => number): string {
  let text = original.slice(0, 2);
  while (text.length < original.length) {
    const at = `${original}${original}`.indexOf(text.slice(-2), Math.floor(random() * original.length));
    text += original[(at + 2) % original.length];
  }
  return text;
}

/** Texts by group, each with how much it matters. */
function* corpus(folders: string[]): Generator<[group: string, text: string, weight: number]> {
  const random = seeded(1);
  for (const name of savedPageNames()) {
    const observer = observerOf(savedPage(name));
    yield ["pages", observer.text({ budget: MAX_BUDGET }).slice(0, 20_000), 3];
    yield ["json", JSON.stringify(observer.json({ budget: MAX_BUDGET })).slice(0, 5_000), 2];
  }
  for (const folder of folders) {
    for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
      name.endsWith(".po"),
    )) {
      const entries = readFileSync(join(folder, file), "utf8").matchAll(/^msgstr(?:\[0\])? ((?:".*"\n)+)/gm);
      const messages = [...entries].slice(1).map((entry) => entry[1]!.replace(/^"|"\n"?|%\(\w+\)\w|\\./g, ""));
      const language = file.split("/").at(-3)!;
      const text = messages.filter((message) => message.length > 8).join(" ");
      yield [language, text, 1];
      if (/[^\0-\u036f]{5}/.test(text)) yield [`babbled ${language}`, babble(text, random), 1];
    }
  }
  for (const [name, alphabet] of Object.entries(ALPHABETS)) {
    for (const wordLength of [3, 6, 12, 1000]) yield [`random ${name}`, oddText(alphabet, 2700, wordLength, random), 2];
  }
}

function* samplesOf(folders: string[], tables: pieces.Tables): Generator<Sample> {
  for (const [group, whole, weight] of corpus(folders)) {
    for (let at = 0; at + SAMPLE_LENGTH <= whole.length; at += SAMPLE_LENGTH) {
      const text = whole.slice(at, at + SAMPLE_LENGTH).toWellFormed();
      const counts = new Float64Array(pieces.PIECE_KINDS);
      pieces.priceOf(text, tables, new Uint8Array(pieces.PIECE_KINDS), counts);
      yield { group, weight, tokens: tokensIn(text), tally: [...counts.entries()].filter(([, count]) => count > 0) };
    }
  }
}

const estimate = ({ tally }: Sample, rates: Float64Array): number =>
  tally.reduce((sum, [kind, count]) => sum + count * rates[kind]!, 0);

/** Gradient descent on the squared relative error. A rate with little evidence stays near 1. */
function fitRates(samples: Sample[]): Float64Array {
  const rates = new Float64Array(pieces.PIECE_KINDS).fill(1);
  const exposure = new Float64Array(rates.length).fill(0.3);
  for (const { tally, tokens, weight } of samples)
    for (const [kind, count] of tally) exposure[kind]! += (weight * count) / tokens;
  const velocity = new Float64Array(rates.length);
  for (let round = 0; round < 1500; round++) {
    const slope = rates.map((rate) => (rate - 1) * 0.02);
    for (const sample of samples) {
      const error = (estimate(sample, rates) * AIM) / sample.tokens - 1;
      const pull = sample.weight * error * (error < 0 ? OVERRUN_PENALTY : 1);
      for (const [kind, count] of sample.tally) slope[kind]! += (pull * count) / sample.tokens;
    }
    for (let kind = 0; kind < pieces.EXACT; kind++) {
      velocity[kind] = velocity[kind]! * 0.95 - slope[kind]! / exposure[kind]! / OVERRUN_PENALTY;
      rates[kind] = Math.min(2.5, Math.max(pieces.opensWord(kind) ? 1 : 0.3, rates[kind]! + velocity[kind]!));
    }
  }
  return rates;
}

const characterCosts = Uint8Array.from({ length: pieces.TABLED_CHARACTERS }, (_, code) =>
  code >= 0xd800 && code <= 0xdfff ? 4 : tokensIn(String.fromCodePoint(code)),
);
const filter = filterOfCommonTokens(characterCosts);
const samples = [...samplesOf(process.argv.slice(2), { filter, characterCosts })];
const rates = fitRates(samples);

const base64 = (bytes: ArrayBufferView): string => Buffer.from(bytes.buffer).toString("base64");
const tables = {
  rates: base64(Uint8Array.from(rates, (rate) => Math.round(rate * 100))),
  characterRuns: base64(runsOf(characterCosts)),
  filter: base64(filter),
};
const path = join(import.meta.dirname, "../../host-shared/web/observe/estimator-tables.json");
writeFileSync(path, `${JSON.stringify(tables, null, 2)}\n`);

console.log("Real tokens over the estimate, for each group of samples: the median and the most");
for (const group of new Set(samples.map((sample) => sample.group))) {
  const ratios = samples
    .filter((sample) => sample.group === group)
    .map((sample) => sample.tokens / estimate(sample, rates));
  console.log(group, median(ratios).toFixed(2), Math.max(...ratios).toFixed(2));
}
