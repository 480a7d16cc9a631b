// What every query is given, and what it gives back.

import type { Actor } from "../../../host-shared/protocol/entry.ts";
import type { JsonObject } from "../../../host-shared/protocol/json.ts";
import type { Database } from "../cache/database.ts";
import type { Sheet } from "./sheet.ts";

export type Asker = { actor: Actor; dappId?: string };

export type Reading<Place = never> = Asker & {
  db: Database;
  sheet: Sheet;
  /** When the first page was asked for, and the first id that no step had then. Later pages keep both. */
  now: number;
  endId: number;
  /** Where the page before this one ended. */
  place?: Place;
};

/** The results are on the sheet. `next` is where the following page begins, if there is one. */
export type Found<Place = never> = { isWhole: boolean; next?: Place; about?: JsonObject };
