// Between the web engine and the wire. Above this line a secret is only ever a placeholder.

import type { Bytes } from "../protocol/json.ts";

export type WebRequest = {
  method: string;
  url: string;
  /** Lower-case names, such as `content-type`, `referer` and `origin`. The wire adds cookies and its own. */
  headers: Record<string, string>;
  body?: Bytes;
  /** Set when a form made this request, so that secrets can be filled in and the form encoded again on the wire. */
  form?: FormSubmission;
};

/** A form's entry list, and how it is encoded. */
export type FormSubmission = {
  entries: FormEntry[];
  /** `query` is a GET form's. */
  enctype: "query" | "application/x-www-form-urlencoded" | "multipart/form-data" | "text/plain";
  encoding: string;
  boundary: string;
};

export type FormEntry = { name: string; value: string | FormFile };
export type FormFile = { filename: string; type: string; bytes: Bytes };

/** The last response of a chain of redirects, decompressed, with no cookie headers and with echoed secrets replaced. */
export type WebResponse = {
  url: string;
  status: number;
  /** Lower-case names. */
  headers: Record<string, string>;
  body: Bytes;
  /** The method of the last hop: a page that answered a POST cannot be reloaded. */
  method: string;
};

/** How far a failed request got. Errors from the wire have it as `data.progress`. */
export type Progress = "not_started" | "sent" | "completed";

/** A changed field, as the operator sees it when asked to approve a request. */
export type FieldChange = { label: string; from: string; to: string };

/**
 * The world, for one effect in one session. The live wire seals all that it returns or throws, and a verifier's wire
 * plays that back, so the engine above must take everything that varies from here.
 */
export interface Wire {
  /** Applies policy, cookies, secrets and redirects. Writes ahead any request that changes the world. */
  fetch(request: WebRequest, changes?: FieldChange[]): Promise<WebResponse>;
  /** The placeholder to put in a field for a named secret. Fails unless the secret is for this origin. */
  secret(name: string, origin: string): Promise<string>;
  /** Reads a file from a folder that the operator granted for uploads. */
  upload(path: string): Promise<FormFile>;
  /** Fetches into a folder that the operator granted for downloads. */
  download(request: WebRequest, path: string): Promise<{ path: string; bytes: number; status: number }>;
}
