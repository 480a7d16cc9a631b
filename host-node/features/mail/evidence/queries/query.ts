// What every query is given, and what it gives back.

import type { Actor } from "../../../../../host-shared/base/values/entry.ts";
import type { JsonObject } from "../../../../../host-shared/base/values/json.ts";
import type { IndexDatabase } from "../cache/database.ts";
import type { ResultPage } from "./result-page.ts";

export type QueryCaller = { actor: Actor; dappId?: string };

export type QueryContext<Place = never> = QueryCaller & {
  db: IndexDatabase;
  output: ResultPage;
  /** When the first page was asked for, and the first id that no step had then. Later pages keep both. */
  now: number;
  endId: number;
  /** Where the page before this one ended. */
  place?: Place;
};

/** The results are in `output`. `next` is where the following page begins, if there is one. */
export type QueryResult<Place = never> = { isWhole: boolean; next?: Place; about?: JsonObject };
