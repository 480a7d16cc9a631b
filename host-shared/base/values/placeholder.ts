// A placeholder reads `__secret_LABEL_TAG__`. No encoding of a page, a URL or a form changes those characters.
// A server's lookalike is quoted with a `q`, as `__secretq_LABEL_TAG__`, so only the wire can put a placeholder in a page.

const PREFIX = "__secret";
const LABEL_AND_TAG = "_([A-Za-z](?:_?[A-Za-z\\d.-]){0,63})_[0-9a-f]{12}";

// A lookalike needs no closing underscores, since a placeholder just after it would lend it a pair.
const LOOKALIKE = new RegExp(`${PREFIX}(?=q*${LABEL_AND_TAG})`, "g");
const PLACEHOLDER = new RegExp(`${PREFIX}${LABEL_AND_TAG}__`, "g");
const PLACEHOLDER_OR_QUOTED = new RegExp(`${PLACEHOLDER.source}|${PREFIX}q(?=q*${LABEL_AND_TAG})`, "g");

/** Typed text is named by a handle with this prefix, which no stored secret's name can have. */
export const HANDLE = "typed:";

export const isHandle = (name: string): boolean => name.startsWith(HANDLE);

export const placeholderOf = (label: string, tag: string): string => `${PREFIX}_${label}_${tag}__`;

export const labelOf = (placeholder: string): string => placeholder.replace(PLACEHOLDER, "$1");

export const placeholdersIn = (text: string): string[] => text.match(PLACEHOLDER) ?? [];

/** Whether a text holds a placeholder or a quoted lookalike. */
export const wasRedacted = (text: string): boolean => text.search(PLACEHOLDER_OR_QUOTED) >= 0;

export const hasPlaceholder = (text: string): boolean => text.search(PLACEHOLDER) >= 0;

export const maskPlaceholders = (text: string): string => text.replace(PLACEHOLDER, "[secret $1]");

export const quoteLookalikes = (text: string): string => text.replace(LOOKALIKE, "$&q");

/** Replaces each placeholder by its text, and undoes `quoteLookalikes`. */
export const expandPlaceholders = (text: string, textOf: (placeholder: string) => string): string =>
  text.replace(PLACEHOLDER_OR_QUOTED, (found, label) => (label ? textOf(found) : PREFIX));
