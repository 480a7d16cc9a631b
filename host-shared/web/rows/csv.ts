// CSV, quoted as RFC 4180 has it.

/** A spreadsheet runs a cell that starts so. Some read the full-width signs as the plain ones. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
/** A signed amount, or a lone sign: nothing in it can be called or referred to. */
const NUMBER = /^[-+][$€£¥]?(?:[\d.,]*\d(?:e[-+]?\d+)?\s?[%$€£¥]?)?$/i;

/** A semicolon or a tab is quoted too, since it separates cells in some spreadsheets. */
const quoted = (text: string): string => (/[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export const csvLine = (cells: readonly string[]): string => cells.map(quoted).join(",") || '""';

/** A file's text, in which no cell is a formula. */
export function csvFile(lines: readonly (readonly string[])[]): string {
  const inert = (text: string): string => (FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text);
  return lines.map((cells) => `${csvLine(cells.map(inert))}\n`).join("");
}
