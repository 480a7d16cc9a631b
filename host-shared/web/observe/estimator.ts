import type { Tokenizer } from "./contract.ts";
import tables from "./estimator-tables.json" with { type: "json" };
import { priceOf, TABLED_CHARACTERS, type Tables } from "./pieces.ts";

let decoded: (Tables & { rates: Uint8Array }) | undefined;

/** Estimates o200k_base tokens without its vocabulary. tests/bench/fit-estimator.ts makes the tables. */
export const estimator: Tokenizer = {
  name: "pieces-2",
  count(text) {
    decoded ??= {
      filter: new Int32Array(bytesOf(tables.filter).buffer),
      characterCosts: characterCosts(),
      rates: bytesOf(tables.rates),
    };
    return priceOf(text, decoded, decoded.rates) / 100;
  },
  // Errors in single words cancel out, so their sum grows as a square root. A bias in some language does not.
  margin: (budget) => Math.floor(Math.sqrt(budget) / 6 + budget / 40),
};

function bytesOf(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Each byte is a run of characters: its length in the upper six bits and its cost in the lower two, both less one. */
function characterCosts(): Uint8Array {
  const costs = new Uint8Array(TABLED_CHARACTERS);
  let at = 0;
  for (const run of bytesOf(tables.characterRuns)) {
    const end = at + (run >> 2) + 1;
    costs.fill((run & 3) + 1, at, end);
    at = end;
  }
  return costs;
}
