export type Json = null | boolean | number | string | Json[] | JsonObject;

/** A member that is `undefined` is absent. */
export type JsonObject = { [key: string]: Json | undefined };

/** SHA-256, as 64 lower-case hex digits. */
export type Hash = string;

export type Bytes = Uint8Array<ArrayBuffer>;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const utf8 = (text: string): Bytes => encoder.encode(text);
export const fromUtf8 = (bytes: Uint8Array): string => decoder.decode(bytes);

/** JSON text of a value that the host built. A caller's value goes through `strictJson` instead. */
export const encodeJson = (value: unknown): Bytes => utf8(JSON.stringify(value));
export const decodeJson = <Value = Json>(bytes: Uint8Array): Value => JSON.parse(fromUtf8(bytes));
