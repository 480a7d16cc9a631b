import { quote } from "../values/label.ts";
import type { Explanations } from "./error.ts";

export const observationErrors = {
  no_page: () => "This session has no page yet. Open a URL first.",
  stale_state: ({ state, current }: { state: string; current: string | null }) =>
    current
      ? `State ${state} is not the current one, which is ${current}. Observe the page, then act on its state.`
      : `State ${state} is gone, and this session has no page. Open a URL first.`,
  missing_ref: ({ ref }: { ref: string }) =>
    `Nothing on the current page has the ref ${ref}. Observe the page for its refs, or name the target.`,
  foreign_ref: ({ ref }: { ref: string }) =>
    `The ref ${ref} belongs to another session. Use it there, or observe this session's page for its own refs.`,
  no_rows: ({ in: place }: { in?: string }) =>
    place === undefined
      ? "There is no table or repeated list to extract. Observe the page, and name one with in."
      : `There is no table or repeated list at ${quote(place)}. Observe the page for its heading or its ref.`,
  cursor_stale: ({ cursor, why }: { cursor?: string; why?: string }) =>
    why
      ? `The cursor cannot be used: ${why}. Start again without it.`
      : `The cursor ${cursor} does not belong to the page as it is now. Observe again without a cursor.`,
} satisfies Explanations;
