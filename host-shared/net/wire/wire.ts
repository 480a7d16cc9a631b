// What a web engine calls to reach the network. It only ever sees a secret as a placeholder.

import type { Bytes, Json } from "../../base/values/json.ts";
import type { FieldChange, FormFile, WebRequest, WebResponse } from "../http/http.ts";
import type { CredentialKind } from "../secrets/classify.ts";
import type { SheetReader } from "./sheet-reader.ts";

export type Download = { path: string; bytes: number; status: number };

/** A request that the operator approved. Give it to `fetch`, or with a `path` to `download`, in place of building it again. */
export type ApprovedRequest = { request: WebRequest; path?: string; note?: Json; mayHaveMoved?: true };

/**
 * The world, for one effect in one session. The live wire seals all that it returns or throws, and a verifier's wire
 * plays that back, so the engine above must take everything that varies from here.
 */
export interface Wire extends SheetReader {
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
  /** Writes a new file in such a folder, and returns its path. With no bytes it only checks that it could. */
  save(path: string, bytes?: Bytes): Promise<string>;
  /** What this effect was stopped at, if it is an approved retry. All that came before that has already happened. */
  approved(): Promise<ApprovedRequest | undefined>;
}
