// A request as the log holds it. These shapes are stored, so they may only gain optional members.

import type { Hash, Json } from "./json.ts";

export type SealedFile = { filename: string; type: string; blob: Hash; size: number };

export type SealedEntry = { name: string; value: string | SealedFile; was?: string; isSecret?: true };

/** A `WebRequest` with blobs in place of its bytes. A form's body follows from its entries, so only other bodies are kept. */
export type SealedRequest = {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: Hash;
  form?: {
    entries: SealedEntry[];
    enctype: "query" | "application/x-www-form-urlencoded" | "multipart/form-data" | "text/plain";
    encoding: string;
    boundary: string;
  };
  from?: string;
  redirectedBy?: string;
};

/** A changed field, as the operator sees it when asked to approve a request. */
export type FieldChange = { label: string; from: string; to: string };

/** The `detail` of a request that is written ahead. */
export type RequestDetail = {
  kind: "http";
  /** A `read` changes nothing, but its URL could carry evidence out. */
  reason: "change" | "read";
  /** It is a logged-in GET that says that it `acts`, or an agent `composed` it after reading a logged-in page. */
  why?: "acts" | "composed";
  request: SealedRequest;
  changes: FieldChange[];
  /** The body as text, if it is text and no form made it. */
  text?: string;
  /** The file that a download is saved to. */
  path?: string;
  note?: Json;
};
