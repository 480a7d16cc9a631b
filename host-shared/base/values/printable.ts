// Text from pages, agents and exports, made safe to show. Nothing in it can steer a terminal or pose as a new line.

/** Controls, line separators, and the marks that reorder or hide text. The two joiners stay: Persian and emoji need them. */
const UNPRINTABLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One line, with what cannot be printed as JSON's `\u001b` escapes. So compact JSON stays JSON, with the same value. */
export const printable = (line: string): string =>
  line.replace(UNPRINTABLE, (mark) => mark.split("").map(escapeUnit).join(""));

/** The same for text whose line breaks are its own, indented JSON included. */
export const printableLines = (text: string): string => text.split("\n").map(printable).join("\n");
