// The one outcome for all that an engine with no scripts cannot do. A session may then move to one that runs them.

import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";

const REMEDY = "Look for a link or a form that does the same.";

/** `what` is the subject of a sentence, such as a ref or "Dragging". */
export const needsScripts = (what: string, remedy: string = REMEDY): CounterfoilError => {
  const data = { feature: `${what} needs scripts, and running them`, remedy, needsScripts: what };
  return failure("unsupported", data);
};

export const isNeedsScripts = (error: unknown): boolean =>
  error instanceof CounterfoilError && error.data.needsScripts !== undefined;
