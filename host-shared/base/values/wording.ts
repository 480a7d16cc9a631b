// How entries put common things into words for a person.

import type { Display } from "../../catalog/envelope.ts";
import type { Actor } from "./entry.ts";

export const actorName = ({ role, name }: { role: Actor["role"]; name?: string }): string =>
  name === undefined ? role : `${role} ${name}`;

/** In UTC, to the second. */
export const timeText = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19).replace("T", " ")}Z`;

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** A table, or a sentence when it has no rows. */
export const tableOr = (empty: string, head: string[], rows: string[][]): Display => [
  rows.length > 0 ? { head, rows } : empty,
];

/** A field's name as a flag. */
export const kebab = (field: string): string => field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
