// From a request with placeholders to the one that is sent. Nothing that this returns may be recorded.

import { latin1fromString, latin1toString } from "@exodus/bytes/single-byte.js";
import { failure } from "../errors/failure.ts";
import type { Bytes } from "../protocol/json.ts";
import { encodeSubmission } from "../web/forms/encode.ts";
import type { FormEntry, FormFile, WebRequest } from "../web/http.ts";
import { URL } from "../web/url.ts";
import type { Echo, Keyring, Needle } from "./keyring.ts";
import { expandPlaceholders, labelOf, placeholdersIn, wasRedacted } from "./placeholder.ts";

export type Restored = {
  url: URL;
  body?: Bytes;
  /** The placeholders that were replaced. */
  used: string[];
  /** What went into the URL. Its place there marks it, however short it is. */
  inUrl: Needle[];
};

/** Fails if a secret would go to another origin than its own. */
export async function restore(request: WebRequest, keyring: Keyring, owner: string): Promise<Restored> {
  const { form, from, redirectedBy } = request;
  const page = from === undefined ? undefined : new URL(from).origin;
  const restorer = new Restorer(keyring, owner);

  // A GET form's query holds what the caller wrote, so it is made again from the entries.
  const isQuery = form?.enctype === "query";
  const url = new URL(
    restorer.served(isQuery ? request.url.replace(/\?[^#]*/, "") : request.url, redirectedBy ?? page),
  );
  const inAddress = [...restorer.used];
  const encoded =
    form && (await encodeSubmission({ ...form, entries: form.entries.map((entry) => restorer.entry(entry, page)) }));
  if (isQuery && encoded) url.search = `?${latin1toString(encoded)}`;
  if (!form && request.body) refusePlaceholders(request.body, keyring);

  const stranger = [...restorer.used.values()].find(({ origin, travels }) => !travels && origin !== url.origin);
  if (stranger) throw failure("secret_denied", { origin: new URL(request.url).origin, own: stranger.origin });
  const inUrl = (isQuery ? [...restorer.used] : inAddress).map(([placeholder, { text, travels }]) => {
    return { label: labelOf(placeholder), text, travels, standsAt: isInUrl };
  });
  return { url, body: isQuery ? undefined : (encoded ?? request.body), used: [...restorer.used.keys()], inUrl };
}

const isInUrl = (before: string): boolean => /[?&#][^\s"'<>]*=$|\/$/.test(before);

function refusePlaceholders(body: Bytes, keyring: Keyring): void {
  if (!placeholdersIn(latin1toString(body)).some((found) => keyring.meaningOf(found))) return;
  const remedy = "Only a form shows which field a secret came from, so this would overwrite the secret.";
  throw failure("unsupported", { feature: "Sending a secret's placeholder in a request body", remedy });
}

/** Replaces the placeholders that are where the wire put them. Any other is only text. */
class Restorer {
  readonly used = new Map<string, Echo>();
  readonly #keyring: Keyring;
  readonly #owner: string;

  constructor(keyring: Keyring, owner: string) {
    this.#keyring = keyring;
    this.#owner = owner;
  }

  /** For text that came from the origin `source` as `was`, and may have been edited since. */
  served(text: string, source: string | undefined, was: string = text): string {
    if (source === undefined || !wasRedacted(was)) return text;
    const own = new Set(placeholdersIn(was));
    return expandPlaceholders(text, (placeholder) =>
      own.has(placeholder) ? this.#echoed(placeholder, source) : placeholder,
    );
  }

  entry({ name, value, was, isSecret }: FormEntry, page: string | undefined): FormEntry {
    const ownName = this.served(name, page);
    if (typeof value !== "string") return { name: ownName, value: this.#file(value) };
    return { name: ownName, value: isSecret ? this.#filled(value, name) : this.served(value, page, was) };
  }

  /** Fails sooner than send a placeholder as someone's password. */
  #filled(placeholder: string, field: string): string {
    const fill = this.#keyring.meaningOf(placeholder);
    if (!fill || "text" in fill || fill.field !== field || fill.owner !== this.#owner) throw failure("secret_expired");
    const text = this.#keyring.textOf(fill);
    this.used.set(placeholder, { text, origin: fill.origin });
    return text;
  }

  #file(file: FormFile): FormFile {
    const text = latin1toString(file.bytes);
    const expanded = expandPlaceholders(text, (placeholder) => this.#echoed(placeholder));
    return expanded === text ? file : { ...file, bytes: latin1fromString(expanded) };
  }

  /** A file has no `source`: each secret in it stands under its own origin. */
  #echoed(placeholder: string, source?: string): string {
    const echo = this.#keyring.meaningOf(placeholder);
    if (!echo) throw failure("secret_expired");
    if (!("text" in echo) || (source !== undefined && echo.origin !== source)) return placeholder;
    this.used.set(placeholder, echo);
    return echo.text;
  }
}
