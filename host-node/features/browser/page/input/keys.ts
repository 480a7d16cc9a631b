// Key presses, as `Input.dispatchKeyEvent` takes them, on a US keyboard.

import { invalidInput } from "../../../../../host-shared/base/errors/failure.ts";

const MODIFIERS: Record<string, number> = { alt: 1, control: 2, ctrl: 2, meta: 4, cmd: 4, shift: 8 };
const SHIFT = 8;
const NAMED: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`F${at + 1}`, 112 + at])),
};
const ALIASES: Record<string, string> = { return: "Enter", esc: "Escape", space: " ", del: "Delete" };
/** Each key's characters without and with Shift, its `code`, and its `keyCode`. */
const PUNCTUATION: [string, string, number][] = [
  [" ", "Space", 32],
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
  ...[...")!@#$%^&*("].map((mark, digit): [string, string, number] => [digit + mark, `Digit${digit}`, 48 + digit]),
];

type Key = { key: string; code?: string; windowsVirtualKeyCode?: number; text?: string; modifiers: number };
export type KeyEvent = Key & { type: "keyDown" | "rawKeyDown" | "keyUp" };

function characterKey(key: string): Key {
  if (/^[a-z]$/i.test(key)) {
    const upper = key.toUpperCase();
    const modifiers = key === upper ? SHIFT : 0;
    return { key, code: `Key${upper}`, windowsVirtualKeyCode: upper.charCodeAt(0), text: key, modifiers };
  }
  const [characters, code, windowsVirtualKeyCode] = PUNCTUATION.find(([each]) => each.includes(key)) ?? [];
  return { key, code, windowsVirtualKeyCode, text: key, modifiers: characters?.[1] === key ? SHIFT : 0 };
}

function namedKey(name: string): Key {
  const wanted = (ALIASES[name.toLowerCase()] ?? name).toLowerCase();
  if (wanted === " ") return characterKey(wanted);
  const key = Object.keys(NAMED).find((each) => [wanted, `arrow${wanted}`].includes(each.toLowerCase()));
  if (!key) throw invalidInput("key", "must be one character or a key's name, such as Enter, ArrowDown or Control+a");
  return { key, code: key, windowsVirtualKeyCode: NAMED[key], text: key === "Enter" ? "\r" : undefined, modifiers: 0 };
}

const strokeOf = (key: Key): KeyEvent[] => [
  { ...key, type: key.text ? "keyDown" : "rawKeyDown" },
  { ...key, type: "keyUp", text: undefined },
];

export const typingOf = (text: string): KeyEvent[] => [...text].flatMap((each) => strokeOf(characterKey(each)));

/** The events of a key after any modifiers, as in `Control+a`. */
export function pressOf(chord: string): KeyEvent[] {
  const [, prefix = "", name = ""] = /^((?:(?:alt|control|ctrl|meta|cmd|shift)\+)*)(.*)$/is.exec(chord) ?? [];
  const held = prefix.split("+").reduce((bits, each) => bits | (MODIFIERS[each.toLowerCase()] ?? 0), 0);
  const isShortcut = (held & ~SHIFT) !== 0;
  const character = held & SHIFT ? name.toUpperCase() : isShortcut ? name.toLowerCase() : name;
  const key = [...name].length === 1 ? characterKey(character) : namedKey(name);
  return strokeOf({ ...key, modifiers: key.modifiers | held, text: isShortcut ? undefined : key.text });
}
