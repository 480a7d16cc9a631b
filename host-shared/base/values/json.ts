export type Json = null | boolean | number | string | Json[] | JsonObject;

/** A member that is `undefined` is absent. */
export type JsonObject = { [key: string]: Json | undefined };

/** SHA-256, as 64 lower-case hex digits. */
export type Hash = string;

export type Bytes = Uint8Array<ArrayBuffer>;

export const isHash = (value: unknown): value is Hash => typeof value === "string" && /^[0-9a-f]{64}$/.test(value);
export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const utf8 = (text: string): Bytes => encoder.encode(text);
export const fromUtf8 = (bytes: Uint8Array): string => decoder.decode(bytes);

/** JSON text of a value that the host built. A caller's value goes through `strictJson` instead. */
export const encodeJson = (value: unknown): Bytes => utf8(JSON.stringify(value));
export const decodeJson = <Value = Json>(bytes: Uint8Array): Value => JSON.parse(fromUtf8(bytes));
