/** The name that a printed label stands for. With `isPrefix` the label was shortened, and names start with it. */
export function nameFromLabel(label: string): { name: string; isPrefix: boolean } {
  const isPrefix = label.endsWith("…");
  return { name: isPrefix ? label.slice(0, -1) : label, isPrefix };
}
