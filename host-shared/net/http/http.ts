// Between the web engine and the wire. Above this line a secret is only ever a placeholder.

import type { Bytes, Json } from "../../base/values/json.ts";
import type { CredentialKind } from "../secrets/classify.ts";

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

/** A changed field, as the operator sees it when asked to approve a request. */
export type FieldChange = { label: string; from: string; to: string };

export type Download = { path: string; bytes: number; status: number };

/** A request that the operator approved. Give it to `fetch`, or with a `path` to `download`, in place of building it again. */
export type ApprovedRequest = { request: WebRequest; path?: string; note?: Json; mayHaveMoved?: true };

/**
 * The world, for one effect in one session. The live wire seals all that it returns or throws, and a verifier's wire
 * plays that back, so the engine above must take everything that varies from here.
 */
export interface Wire {
  /**
   * Applies policy, cookies, secrets and redirects. Writes ahead any request that changes the world. If that needs an
   * approval, the operator is shown `changes`, and `note` comes back from `approved`.
   */
  fetch(request: WebRequest, changes?: FieldChange[], note?: Json): Promise<WebResponse>;
  /**
   * The placeholder for a named secret, or for a handle of typed text, in the field with that `name` attribute. Fails
   * unless the secret is for this origin, and for a field of that `kind`. In any other field the placeholder is only text.
   */
  secret(name: string, origin: string, field: string, kind?: CredentialKind): Promise<string>;
  /** Reads a file from a folder that the operator granted for uploads. */
  upload(path: string): Promise<FormFile>;
  /** Fetches into a folder that the operator granted for downloads. */
  download(request: WebRequest, path: string, note?: Json): Promise<Download>;
  /** What this effect was stopped at, if it is an approved retry. All that came before that has already happened. */
  approved(): Promise<ApprovedRequest | undefined>;
}
