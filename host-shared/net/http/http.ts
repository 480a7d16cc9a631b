// Requests and responses as the wire's callers see them, with a placeholder for every secret.

import type { Bytes } from "../../base/values/json.ts";

export type { FieldChange } from "../../base/values/sealed-request.ts";

export type WebRequest = {
  method: string;
  url: string;
  /** Lower-case names, such as `content-type`, `referer` and `origin`. The wire adds cookies and its own. */
  headers: Record<string, string>;
  body?: Bytes;
  /** Set when a form made this request, so that secrets can be filled in and the form encoded again on the wire. */
  form?: FormSubmission;
  /**
   * The URL of the page that supplied this request: by a link, a form or a refresh, or by being reloaded. It decides
   * SameSite and lets that page's placeholders be restored, so an address that the caller wrote must not have it.
   */
  from?: string;
  /** Set by the wire: the origin whose redirect led here. */
  redirectedBy?: string;
};

/** A form's entry list, and how it is encoded. */
export type FormSubmission = {
  entries: FormEntry[];
  /** `query` is a GET form's. */
  enctype: "query" | "application/x-www-form-urlencoded" | "multipart/form-data" | "text/plain";
  encoding: string;
  boundary: string;
};

export type FormEntry = {
  name: string;
  value: string | FormFile;
  /** The page's own value for a control whose text was edited. Only the placeholders in it are restored. */
  was?: string;
  /** Set when the value is the placeholder that `Wire.secret` gave for this very control. A copy of it is only text. */
  isSecret?: true;
};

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
  /** Set when the last hop was a GET that changed the world, which cannot be reloaded either. */
  acted?: true;
};

/** How far a failed request got. Errors from the wire have it as `data.progress`. */
export type RequestProgress = "not_started" | "sent" | "completed";
