import { decodeAs } from "../../../../host-shared/net/http/decode.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what is removed
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\ufeff]/g;

/** Mail that says it is Latin-1 is mostly windows-1252, whose quotes and dashes Node's decoder leaves as controls. */
function replacementOf(control: string): string {
  if (control === "\r" || control === "\f" || control === "\v") return "\n";
  if (control < "\x80" || control > "\x9f") return "";
  const meant = decodeAs(Uint8Array.of(control.charCodeAt(0)), "windows-1252");
  return meant === control ? "" : meant;
}

/** Well-formed, with no controls but tabs and line feeds. */
export const cleanText = (text: string): string =>
  text.replace(CONTROLS, replacementOf).replace(/^\n+/, "").trimEnd().toWellFormed();

export const cleanLine = (text: string): string =>
  cleanText(text)
    .replace(/[ \t\n]+/g, " ")
    .trim();
