import { CounterfoilError } from "../../../../../host-shared/base/errors/error.ts";
import type { Entry } from "../../../../../host-shared/base/values/entry.ts";
import type { IndexDatabase } from "./database.ts";

/** One kind of step that the index follows. Each has its own place in the log, so that mail never waits for pages to be parsed. */
export type Feed = {
  name: "secrets" | "mail" | "pages";
  /** Text in every entry that `holds` accepts, so that most others need no parsing. */
  marker: string;
  holds(entry: Entry): boolean;
  /** Reads the entry's blobs, and resolves to the change that indexes them. If that throws, the index is rebuilt. */
  read(entry: Entry): Promise<(db: IndexDatabase) => void>;
};

export function unlessLost<Value>(reading: Promise<Value>): Promise<Value | undefined> {
  return reading.catch((error) => {
    if (error instanceof CounterfoilError && ["blob_missing", "blob_damaged"].includes(error.code)) return undefined;
    throw error;
  });
}
