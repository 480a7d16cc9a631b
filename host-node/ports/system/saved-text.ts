import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { failure } from "../../../host-shared/base/errors/failure.ts";

/** Text as editors and shells save it: UTF-8 with or without a BOM, or UTF-16 with one. */
export function decodeText(bytes: Uint8Array, what: string): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw failure("invalid_input", { path: what, problem: "is not UTF-8 text" });
  }
}
