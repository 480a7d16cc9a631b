import type { Hash } from "../../base/values/json.ts";
import type { WebRequest, WebResponse } from "../http/http.ts";

/** `from` is the page that links to the sheet, and `mayRedirectTo` is that page's own policy. */
export type SheetRequest = Pick<WebRequest, "url" | "headers"> & {
  from: string;
  waitMs: number;
  mayRedirectTo(url: string): boolean;
};

export type SheetResponse = Pick<WebResponse, "url" | "status" | "body"> & { type: string; hash: Hash };

export interface SheetReader {
  /** Reads a style sheet, perhaps from a cache. One that would need an approval fails instead. Calls may overlap. */
  stylesheet(request: SheetRequest): Promise<SheetResponse>;
}
