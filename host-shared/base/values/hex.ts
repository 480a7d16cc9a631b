import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import type { Bytes } from "./json.ts";

export const toHex: (bytes: Uint8Array) => string = bytesToHex;
export const fromHex = hexToBytes as (hex: string) => Bytes;
