// An answer being filled within its budget.

import type { JsonObject } from "../../../../../host-shared/base/values/json.ts";
import { DEFAULT_BUDGET } from "../../../../../host-shared/web/observe/contract.ts";
import { estimator } from "../../../../../host-shared/web/observe/estimator.ts";
import { answerText } from "./display.ts";

/** Set aside for what an answer holds besides its results and its coverage: the step, the cursor and the budget. */
const FRAME_TOKENS = 56;
/** No text is cheaper than this, so no more of it than this can fit. */
const MOST_CHARACTERS_A_TOKEN = 6;

/** A result, with each of its texts cut to about that many characters. */
export type ResultView = (characters: number) => JsonObject;

const costOf = (value: JsonObject): number => Math.ceil(estimator.count(answerText(value)));

export class ResultPage {
  readonly results: JsonObject[] = [];
  readonly budget: number;
  #used: number;

  constructor(coverage: JsonObject, budget: number = DEFAULT_BUDGET) {
    this.budget = budget;
    this.#used = FRAME_TOKENS + costOf(coverage);
  }

  get used(): number {
    return this.#used;
  }

  /** False if there is no room. The first result is always added, cut until it takes no more than its share. */
  add(view: ResultView, characters: number, share: number = 1): boolean {
    const room = (this.budget - (estimator.margin?.(this.budget) ?? 0) - this.#used) * share;
    const isFirst = this.results.length === 0;
    let length = isFirst ? Math.min(characters, Math.ceil(room * MOST_CHARACTERS_A_TOKEN)) : characters;
    for (;;) {
      const result = view(Math.max(length, 1));
      const cost = costOf(result);
      if (cost <= room || (isFirst && length <= 1)) {
        this.results.push(result);
        this.#used += cost;
        return true;
      }
      if (!isFirst) return false;
      length = Math.floor((length * 0.97 * room) / cost);
    }
  }

  /** Adds results until the limit or the budget is reached, and returns the candidates that they were made from. */
  fill<Candidate>(
    candidates: Candidate[],
    limit: number,
    characters: number,
    viewOf: (candidate: Candidate) => ResultView,
  ): Candidate[] {
    const within = candidates.slice(0, limit);
    const refused = within.findIndex((candidate) => !this.add(viewOf(candidate), characters));
    return refused < 0 ? within : within.slice(0, refused);
  }
}
