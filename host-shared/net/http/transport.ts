// What a host supplies for the wire.

import type { Bytes } from "../../base/values/json.ts";
import type { FormFile } from "./http.ts";

/** `addresses`: checking where a name leads. `redirects`: seeing each hop. `cookies`: reading and setting them. */
export type TransportFeature = "addresses" | "cookies" | "redirects";

export type TransportTarget = {
  url: URL;
  /** The operator allowed the origin by name, so its addresses may be private. */
  named: boolean;
};

export type TransportRequest = TransportTarget & {
  method: string;
  /** The path to send, if it is spelled otherwise than in `url`. */
  path?: string;
  headers: Record<string, string>;
  body?: Bytes;
  /** Asks to switch to the WebSocket protocol. */
  upgrade?: true;
  /** Ends the exchange, body included, with the signal's reason. */
  signal: AbortSignal;
  /** Called just before the first byte of the request leaves. */
  onSend(): void;
};

export type TransportResponse = {
  /** 0 for a redirect that the host may not see. */
  status: number;
  /** Lower-case names, and each byte as one character. Repeated headers are joined with commas. */
  headers: Record<string, string>;
  setCookies: string[];
  /** Decompressed. It must be read to its end, or else be discarded. */
  body: AsyncIterable<Bytes>;
  /** The host's own connection, once it has switched protocols. Whoever takes it closes it. */
  socket?: unknown;
  discard(): void;
};

/** One HTTP exchange, with no redirects, cookies or retries. It fails with `destination_denied` or `network_error`. */
export interface Transport {
  readonly features: readonly TransportFeature[];
  /** Refuses a destination as `send` would, without contacting it. */
  check(destination: TransportTarget): Promise<void>;
  send(request: TransportRequest): Promise<TransportResponse>;
  close(): Promise<void>;
}

/** The folders that the operator granted. */
export interface Files {
  read(path: string): Promise<FormFile>;
  /** Fails unless a new file may be made there. `write` leaves the whole file or nothing. */
  prepare(path: string): Promise<{ path: string; write(chunks: AsyncIterable<Bytes>): Promise<number> }>;
}
