/** From the most cautious to the least. */
export const MODES = ["shadow", "review", "live"] as const;
export type ReplyMode = (typeof MODES)[number];

export const MEANINGS: Record<ReplyMode, string> = {
  shadow: "drafts are made, and never sent",
  review: "each draft waits for your approval",
  live: "drafts are sent without approval",
};
