// What the wire leaves in the log. These shapes are stored, so they may only gain optional members.

import { sha256 } from "@noble/hashes/sha2.js";
import type { Fault } from "../../base/values/entry.ts";
import { toHex } from "../../base/values/hex.ts";
import { type Bytes, encodeJson, type Hash, type Json } from "../../base/values/json.ts";
import type { SealedFile, SealedRequest } from "../../base/values/sealed-request.ts";
import type { FormFile, WebRequest, WebResponse } from "../http/http.ts";
import type { ApprovedRequest } from "./wire.ts";

/** Every call that one effect made, in order. */
export type WireRecord = WireCall[];
export type WireCall = { asked: WireRequest; answer?: Json; error?: Fault };

export type WireRequest =
  | { call: "fetch" | "download"; method: string; url: string; digest: Hash }
  | { call: "secret"; name: string; origin: string; field: string }
  | { call: "stylesheet"; url: string }
  | { call: "upload"; path: string }
  | { call: "tab"; command: string }
  | { call: "save"; path: string; digest?: Hash }
  | { call: "approved" };

export type SealedResponse = Omit<WebResponse, "body"> & { body: Hash };
export type SealedApproval = Omit<ApprovedRequest, "request"> & { request: SealedRequest };

type Keep = (bytes: Bytes) => Hash | Promise<Hash>;
type Read = (hash: Hash) => Promise<Bytes>;

const hashOf = (bytes: Bytes): Hash => toHex(sha256(bytes));

/** Names a request, and the file that it is saved to. A multipart boundary is left out, since each attempt has its own. */
export function requestDigest({ method, url, headers, body, form }: WebRequest, path?: string): Hash {
  const named = Object.entries(headers).filter(([name]) => !(form && name === "content-type"));
  const entries = form?.entries.map(({ name, value, was, isSecret }) => {
    const content = typeof value === "string" ? value : [value.filename, value.type, hashOf(value.bytes)];
    return [name, content, isSecret ?? was];
  });
  const content = form ? [form.enctype, form.encoding, entries] : body && hashOf(body);
  return hashOf(encodeJson([method, url, named.sort(([a], [b]) => (a < b ? -1 : 1)), content, path]));
}

export function questionFor(request: WebRequest, path?: string): WireRequest {
  const call = path === undefined ? "fetch" : "download";
  return { call, method: request.method, url: request.url, digest: requestDigest(request, path) };
}

export const questionForSave = (path: string, bytes?: Bytes): WireRequest => ({
  call: "save",
  path,
  ...(bytes && { digest: hashOf(bytes) }),
});

export async function sealFile({ bytes, ...file }: FormFile, keep: Keep): Promise<SealedFile> {
  return { ...file, blob: await keep(bytes), size: bytes.length };
}

export async function openFile({ filename, type, blob }: SealedFile, read: Read): Promise<FormFile> {
  return { filename, type, bytes: await read(blob) };
}

export async function sealRequest({ body, form, ...request }: WebRequest, keep: Keep): Promise<SealedRequest> {
  if (!form) return { ...request, body: body && (await keep(body)) };
  const entries = form.entries.map(async ({ value, ...entry }) => {
    return { ...entry, value: typeof value === "string" ? value : await sealFile(value, keep) };
  });
  return { ...request, form: { ...form, entries: await Promise.all(entries) } };
}

export async function unsealRequest({ body, form, ...request }: SealedRequest, read: Read): Promise<WebRequest> {
  if (!form) return { ...request, body: body === undefined ? undefined : await read(body) };
  const entries = form.entries.map(async ({ value, ...entry }) => {
    return { ...entry, value: typeof value === "string" ? value : await openFile(value, read) };
  });
  return { ...request, form: { ...form, entries: await Promise.all(entries) } };
}
