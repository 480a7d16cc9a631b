// How common things are put into words for a person.

import type { Actor } from "./entry.ts";

export const actorName = ({ role, name }: { role: Actor["role"]; name?: string }): string =>
  name === undefined ? role : `${role} ${name}`;

/** In UTC, to the second. */
export const timeText = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19).replace("T", " ")}Z`;

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** A field's name as a flag. */
export const kebab = (field: string): string => field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
