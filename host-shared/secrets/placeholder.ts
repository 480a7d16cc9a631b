// A placeholder reads `__secret_LABEL_TAG__`. No encoding of a page, a URL or a form changes those characters.

const PLACEHOLDER = /__secret(_+)([A-Za-z](?:_?[A-Za-z\d.-]){0,63})_[0-9a-f]{12}__/g;
const PREFIX = "__secret";

export const placeholderOf = (label: string, tag: string): string => `${PREFIX}_${label}_${tag}__`;

export const hasPlaceholder = (text: string): boolean => text.includes(PREFIX) && text.search(PLACEHOLDER) >= 0;

export const placeholdersIn = (text: string): string[] => text.match(PLACEHOLDER) ?? [];

export const maskPlaceholders = (text: string): string =>
  text.replace(PLACEHOLDER, (found, depth, label) => (depth === "_" ? `[secret ${label}]` : found));

/** Adds an underscore to each lookalike in a server's text, so that only the wire can put a placeholder in a page. */
export const quoteLookalikes = (text: string): string =>
  text.includes(PREFIX) ? text.replace(PLACEHOLDER, (found) => `${PREFIX}_${found.slice(PREFIX.length)}`) : text;

/** Replaces each placeholder that `isOwn` by its text, and undoes `quoteLookalikes`. */
export function expandPlaceholders(
  text: string,
  textOf: (placeholder: string) => string,
  isOwn: (found: string) => boolean = () => true,
): string {
  return text.replace(PLACEHOLDER, (found, depth) => {
    if (!isOwn(found)) return found;
    return depth === "_" ? textOf(found) : PREFIX + found.slice(PREFIX.length + 1);
  });
}
