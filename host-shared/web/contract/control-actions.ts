// What a control can do, by its type, in any engine.

import type { NodeAction } from "./snapshot.ts";

export const TYPING: readonly NodeAction[] = ["fill", "replace", "press"];

/** A type that is not here is a field for typing. */
export const CONTROL_ACTIONS = new Map<string, readonly NodeAction[]>([
  ["checkbox", ["check", "uncheck", "press"]],
  ["radio", ["check", "press"]],
  ["select", ["select"]],
  ["submit", ["submit", "press"]],
  ["image", ["submit", "press"]],
  ["reset", ["press"]],
  ["button", ["press"]],
  ["file", ["upload"]],
]);
