// A PDF's text, as a host's reader gives it.

import { sha256 } from "@noble/hashes/sha2.js";
import { toHex } from "../../base/values/hex.ts";
import type { Bytes } from "../../base/values/json.ts";
import type { WebResponse } from "./http.ts";

export const PDF_LIMITS = { pages: 500, characters: 2_000_000, seconds: 20, megabytes: 768 } as const;

/** `pageCount` counts those that were not read too. */
export type PdfSummary = { pageCount: number; problem?: "encrypted" | "damaged" | "limit" };
export type PdfText = PdfSummary & { pages: string[] };

/** With `pdf`, the body is a PDF's text, with a form feed between pages, and `sha256` is the file's. */
export type PageResponse = WebResponse & { pdf?: PdfSummary & { pagesRead: number; sha256: string } };

/** Resolves within `PDF_LIMITS`, whatever the bytes are. */
export type PdfReader = (bytes: Bytes) => Promise<PdfText>;

export function summaryOf(file: Bytes, { pages, pageCount, problem }: PdfText): PageResponse["pdf"] {
  return { pageCount, pagesRead: pages.length, sha256: toHex(sha256(file)), ...(problem && { problem }) };
}

/** Servers often give a PDF no type of its own. */
export const isPdf = (bytes: Bytes, contentType: string = ""): boolean =>
  /^\s*application\/(?:x-)?pdf/i.test(contentType) ||
  (!/^\s*text\//i.test(contentType) && String.fromCharCode(...bytes.subarray(0, 5)) === "%PDF-");
