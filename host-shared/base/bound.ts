import { failure } from "./errors/failure.ts";
import { utf8 } from "./values/json.ts";

/** The most bytes that a text may have as UTF-8, and its name in an error. */
export type Bound = { what: string; limit: number };

export const overBound = ({ what, limit }: Bound): Error => failure("limit_exceeded", { what, limit, unit: "bytes" });

/** Returns the text, or throws if it is too long. It is encoded only where its length leaves that in doubt. */
export function bounded(text: string, bound: Bound): string {
  const { limit } = bound;
  if (text.length > limit || (3 * text.length > limit && utf8(text).length > limit)) throw overBound(bound);
  return text;
}
