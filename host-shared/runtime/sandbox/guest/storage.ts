import { type Method, method } from "./calls.ts";
import { host } from "./host.ts";
import { hasOwn, stringify } from "./intrinsics.ts";
import { deepFreeze, serialize } from "./json.ts";

/** The kernel's list steps over each key that this run has deleted. */
const FUEL_PER_DELETED_KEY = 16;
let deleted = 0;

/** The kernel refuses a key that is not a string. */
const quoteKey = (key: unknown): string => (typeof key === "string" ? stringify(key) : "null");
const nothing = (): undefined => undefined;

function frameList(prefix: unknown = "", range?: { after?: unknown; limit?: unknown }): string {
  if (deleted > 0) host.burn(`${deleted * FUEL_PER_DELETED_KEY}`);
  const bounds = optional("after", range?.after) + optional("limit", range?.limit);
  return `{"call":"storage.list","request":{"prefix":${serialize(prefix, "request.prefix")}${bounds}}}`;
}

function optional(name: string, value: unknown): string {
  return value === undefined ? "" : `,"${name}":${serialize(value, `request.${name}`)}`;
}

/** The array itself stays the dApp's, to sort or reverse. */
function freezeEach(items: unknown[]): unknown[] {
  for (let index = 0; index < items.length; index++) deepFreeze(items[index]);
  return items;
}

export const STORAGE: Record<string, Method> = {
  "storage.read": method(
    (key) => `{"call":"storage.read","request":{"key":${quoteKey(key)}}}`,
    (found: { value?: unknown }) => (hasOwn(found, "value") ? deepFreeze(found.value) : undefined),
  ),
  "storage.write": method(
    (key, value) =>
      `{"call":"storage.write","request":{"key":${quoteKey(key)},"value":${serialize(value, "request.value")}}}`,
    nothing,
  ),
  "storage.delete": method((key) => {
    deleted++;
    return `{"call":"storage.delete","request":{"key":${quoteKey(key)}}}`;
  }, nothing),
  "storage.list": method(frameList, freezeEach),
};
