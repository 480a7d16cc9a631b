// From a request with placeholders to the one that is sent. Nothing that this returns may be recorded.

import { latin1fromString, latin1toString } from "@exodus/bytes/single-byte.js";
import { failure } from "../errors/failure.ts";
import type { Bytes } from "../protocol/json.ts";
import { encodeSubmission } from "../web/forms/encode.ts";
import type { FormEntry, FormFile, WebRequest } from "../web/http.ts";
import type { Echo, Keyring } from "./keyring.ts";
import { expandPlaceholders, placeholdersIn } from "./placeholder.ts";

export type Restored = {
  url: URL;
  body?: Bytes;
  /** The placeholders that were replaced. */
  used: string[];
  /** The secrets that went into fields. */
  filled: string[];
};

export async function restore(request: WebRequest, keyring: Keyring, owner: string): Promise<Restored> {
  const { form, from, redirectedBy } = request;
  const restored: Restored = { url: new URL(request.url), body: request.body, used: [], filled: [] };
  const page = from === undefined ? undefined : new URL(from).origin;
  const echoes: Echo[] = [];

  /** Replaces the placeholders that the wire itself put in what `source` sent. */
  function expand(text: string, source: string | undefined, isOwn?: (found: string) => boolean): string {
    if (source === undefined) return text;
    const textOf = (placeholder: string): string => {
      const echo = keyring.meaningOf(placeholder);
      if (!echo) throw failure("secret_expired");
      if (!("text" in echo) || echo.origin !== source) return placeholder;
      echoes.push(echo);
      restored.used.push(placeholder);
      return echo.text;
    };
    return expandPlaceholders(text, textOf, isOwn);
  }

  function restoreText(name: string, value: string, was: string = value): string {
    const fill = keyring.meaningOf(value);
    if (!fill || "text" in fill) {
      const served = new Set(placeholdersIn(was));
      return expand(value, page, (found) => served.has(found));
    }
    if (fill.field !== name || fill.owner !== owner) return value;
    const text = keyring.textOf(fill);
    echoes.push({ text, origin: fill.origin });
    restored.used.push(value);
    restored.filled.push(text);
    return text;
  }

  function restoreFile(file: FormFile): FormFile {
    const text = latin1toString(file.bytes);
    // Each secret in a file stands under its own origin.
    const expanded = expandPlaceholders(text, (found) => expand(found, keyring.meaningOf(found)?.origin ?? ""));
    return expanded === text ? file : { ...file, bytes: latin1fromString(expanded) };
  }

  // A GET form's query holds what the caller wrote, so it is made again from the entries.
  const isQuery = form?.enctype === "query";
  const address = isQuery ? request.url.replace(/\?[^#]*/, "") : request.url;
  restored.url = new URL(expand(address, redirectedBy ?? page));
  if (form) {
    const entries = form.entries.map(({ name, value, was }): FormEntry => {
      return {
        name: expand(name, page),
        value: typeof value === "string" ? restoreText(name, value, was) : restoreFile(value),
      };
    });
    const isSame = entries.every(
      ({ name, value }, at) => name === form.entries[at]?.name && value === form.entries[at].value,
    );
    const encoded = isSame && request.body ? request.body : await encodeSubmission({ ...form, entries });
    if (isQuery) restored.url.search = `?${latin1toString(encoded)}`;
    else restored.body = encoded;
  } else if (request.body && placeholdersIn(latin1toString(request.body)).some((found) => keyring.meaningOf(found))) {
    const remedy = "Only a form shows which field a secret came from, so this would overwrite the secret.";
    throw failure("unsupported", { feature: "Sending a secret's placeholder in a request body", remedy });
  }

  const stranger = echoes.find(({ origin, travels }) => !travels && origin !== restored.url.origin);
  if (stranger) throw failure("secret_denied", { origin: new URL(request.url).origin, own: stranger.origin });
  return restored;
}
