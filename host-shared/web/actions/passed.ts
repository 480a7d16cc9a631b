// Only a batch's last page is observed, so one line is all that its caller hears of each of the others.

import type { Page } from "../contract/page.ts";

const MOST_MESSAGES = 3;
const TITLE_PARTS = /\s[|·–—-]\s/;

export const messagesOn = (page?: Page): string[] =>
  page?.units.filter(({ role }) => role === "alert").map(({ name }) => name) ?? [];

/** Returns the page's title, its status unless that is 200, and its messages. */
export function summaryOf(page: Page, before?: Page): string {
  // The site's name ends every title.
  const known = before?.units[0]?.name.split(TITLE_PARTS).slice(1) ?? [];
  const [first = "", ...rest] = page.units[0]?.name.split(TITLE_PARTS) ?? [];
  const title = [first, ...rest.filter((part) => !known.includes(part))].join(" | ");
  const status = page.status !== 200 || !title ? `HTTP ${page.status}` : "";
  return [status, title, listed(messagesOn(page))].filter(Boolean).join(": ");
}

/** Returns the messages that scripts have added, which may be gone when the batch ends. */
export function newsOf(page: Page, before?: Page): string {
  const known = messagesOn(before);
  return listed(messagesOn(page).filter((message) => !known.includes(message)));
}

function listed(messages: string[]): string {
  const more = messages.length - MOST_MESSAGES;
  return messages.slice(0, MOST_MESSAGES).join("; ") + (more > 0 ? `; and ${more} more` : "");
}
