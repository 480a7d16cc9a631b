/** The form in which names are compared: letter case, spacing and Unicode's variants make no difference. */
export function fold(text: string): string {
  return text.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
}
