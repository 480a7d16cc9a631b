import { failure } from "../../base/errors/failure.ts";
import { brief, type Page } from "../contract/page.ts";
import { nameWordsOf } from "./names.ts";

/** Throws `expectation_failed` unless the page or its title shows those words, case, spacing and punctuation aside. */
export function expectText(text: string, page: Page | undefined): void {
  // A link's words are in its parent's. What a field holds was typed, and proves nothing of the site.
  const shown = (page?.units ?? []).flatMap(({ name, description = "", span }) => (span ? [] : [name, description]));
  const words = nameWordsOf(text);
  // Whole words only, or "1 item" would be found in "11 items", and "valid" in "invalid".
  const isShown = words ? ` ${nameWordsOf(shown.join(" "))} `.includes(` ${words} `) : shown.join(" ").includes(text);
  if (!isShown) throw failure("expectation_failed", { text: brief(text) });
}
