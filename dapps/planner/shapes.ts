import type { Shape } from "counterfoil/dapp";

export type Members = Record<string, Shape>;

const MAX_FIELDS = 12;
/** Shown first, in this order. A shape's keys come sorted, so their author's order is lost. */
const LEADING = ["id", "name", "title", "label", "key"];

export const isMembers = (shape: Shape | undefined): shape is Members =>
  typeof shape === "object" && !Array.isArray(shape);

export const pointerTo = (parent: string, key: string): string =>
  `${parent}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;

/** The shape of what a JSON Pointer leads to, if the result has that. */
export function shapeAt(root: Shape, pointer: string): Shape | undefined {
  let shape: Shape | undefined = root;
  for (const step of pointer.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    if (Array.isArray(shape)) shape = shape[0];
    else if (shape !== "deep") shape = isMembers(shape) && Object.hasOwn(shape, key) ? shape[key] : undefined;
  }
  return shape;
}

/** The members of an object, or of an array's items. */
export function membersOf(shape: Shape): Members {
  const item = Array.isArray(shape) ? shape[0] : shape;
  return isMembers(item) ? item : {};
}

/** Those that fit in a cell, in the order to show. */
export function plainFields(members: Members): string[] {
  const plain = Object.keys(members).filter((key) => typeof members[key] === "string" && members[key] !== "deep");
  const leading = LEADING.filter((key) => plain.includes(key));
  return [...new Set([...leading, ...plain])].slice(0, MAX_FIELDS);
}

export const timeField = (members: Members): string | undefined =>
  plainFields(members).find((key) => /^(time|timestamp|date|at|when)$|[a-z](At|Time|_at|_time)$/.test(key));

/** The integers that are worth plotting. */
export const measures = (members: Members): string[] =>
  plainFields(members).filter(
    (key) => members[key] === "integer" && key !== timeField(members) && !/^id$|Id$|_id$/.test(key),
  );

export const axisField = (members: Members): string | undefined =>
  timeField(members) ?? plainFields(members).find((key) => members[key] === "string");
