// The keys that `press` takes, by their names in UI Events.

import { lowerCase } from "../../base/text/unicode.ts";

const MODIFIERS = ["Control", "Shift", "Alt", "Meta"];
const NAMED = [
  ..."Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown ContextMenu".split(" "),
  ..."ArrowUp ArrowDown ArrowLeft ArrowRight F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12".split(" "),
  ...MODIFIERS,
];
const ALIASES = { return: "Enter", esc: "Escape", del: "Delete", space: " ", ctrl: "Control", cmd: "Meta" };
const BY_LOWER_CASE = new Map([
  ...NAMED.map((key) => [lowerCase(key), key] as const),
  ...["Up", "Down", "Left", "Right"].map((way) => [lowerCase(way), `Arrow${way}`] as const),
  ...Object.entries(ALIASES),
]);

/** Returns a key and its modifiers as the standard spells them, or undefined if the text names no key. */
export function keyNamed(typed: string): string | undefined {
  const parts = typed.split(/\+(?!$)/);
  const keys = parts.map((part) => ([...part].length === 1 ? part : BY_LOWER_CASE.get(lowerCase(part))));
  const isWhole = keys.every((key, at) => key && (at === keys.length - 1 || MODIFIERS.includes(key)));
  return isWhole ? keys.join("+") : undefined;
}
