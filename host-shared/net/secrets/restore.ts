// From a request with placeholders to the one that is sent. Nothing that this returns may be recorded.

import { latin1fromString, latin1toString } from "@exodus/bytes/single-byte.js";
import { failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import { type Bytes, utf8 } from "../../base/values/json.ts";
import {
  expandPlaceholders,
  hasPlaceholder,
  labelOf,
  placeholdersIn,
  wasRedacted,
} from "../../base/values/placeholder.ts";
import { encodeSubmission } from "../http/form-encoding.ts";
import type { FormEntry, FormFile, WebRequest } from "../http/http.ts";
import type { CredentialKind } from "./classify.ts";
import type { Echo, Keyring, Needle } from "./keyring.ts";
import { needlesOfSent } from "./sent-needles.ts";
import { escapedAs, type Swap, swapInBody, swapInHeader, swapInUrl } from "./swap.ts";
import { secretNamedBy } from "./written.ts";

export type Restored = {
  url: URL;
  headers: Record<string, string>;
  body?: Bytes;
  /** The placeholders that were replaced. */
  used: string[];
  /** What the answer may repeat. */
  needles: Needle[];
  /** The fields that were given a credential, by name. */
  filled: Map<string, CredentialKind>;
};

/** Fails if a secret would go to another origin than its own. */
export async function restore(request: WebRequest, keyring: Keyring, owner: string): Promise<Restored> {
  const { form, from, redirectedBy } = request;
  const page = from === undefined ? undefined : new URL(from).origin;
  const restorer = new Restorer(keyring, owner);
  const { origin: destination } = new URL(request.url);
  const written = restorer.writtenFor(destination, redirectedBy);

  // A GET form's query holds what the caller wrote, so it is made again from the entries.
  const isQuery = form?.enctype === "query";
  const address = isQuery ? request.url.replace(/\?[^#]*/, "") : request.url;
  const source = redirectedBy ?? page;
  const url = new URL(source === undefined ? restoreWritten(address, written) : restorer.served(address, source));
  const inAddress = [...restorer.used];
  const encoded =
    form &&
    (await encodeSubmission({ ...form, entries: form.entries.map((entry) => restorer.entry(entry, page, isQuery)) }));
  if (isQuery && encoded) url.search = `?${latin1toString(encoded)}`;
  const body = form
    ? encoded
    : request.body && restoreBody(request.body, restorer.writtenFor(destination, redirectedBy, true), keyring);
  const headers = Object.entries(request.headers).map(([name, value]) => {
    const text =
      name === "referer" && from ? restorer.referrer(value, destination) : swapInHeader(name, value, written);
    // A page's token can hold a line break, which must not start another header.
    return [name, /[^\t -~]/.test(text) ? value : text];
  });

  const stranger = [...restorer.used.values()].find(({ origin, travels }) => !travels && origin !== url.origin);
  if (stranger) throw failure("secret_denied", { origin: new URL(request.url).origin, own: stranger.origin });
  // A place in a URL marks what was put there, however short it is. A credential's parameter is found by its name.
  const unnamed = (isQuery ? [...restorer.used] : inAddress).filter(([, { escaping }]) => escaping !== "url");
  const inUrl = unnamed.map(([placeholder, { text, travels }]) => {
    return { label: labelOf(placeholder), text, travels, standsAt: isInUrl };
  });
  const { used, filled, fields } = restorer;
  const sent = [...used].flatMap(([placeholder, { text, travels, escaping = "none" }]) => {
    const needle = { label: labelOf(placeholder), text: escapedAs("none", text, escaping), travels };
    // A cookie has its own rules for where it counts.
    return needle.label === "cookie"
      ? []
      : needlesOfSent(needle, fields.get(placeholder) ?? parameterOf(placeholder, address));
  });
  const needles = [...inUrl, ...sent];
  return {
    url,
    headers: Object.fromEntries(headers),
    body: isQuery ? undefined : body,
    used: [...used.keys()],
    needles,
    filled,
  };
}

const isInUrl = (before: string): boolean => /[?&#][^\s"'<>]*=$|\/$/.test(before);

/** An API may want its token back in a path, where nothing names it. */
const restoreWritten = (address: string, written: Swap): string =>
  swapInUrl(address, written).replace(/(?<=^https?:\/\/[^/]*)\/[^?#]*/, (path) => String(written(path, "url", "")));

function parameterOf(placeholder: string, address: string): string | undefined {
  const at = address.indexOf(`=${placeholder}`);
  return at < 0
    ? undefined
    : address
        .slice(0, at)
        .split(/[?&#;]/)
        .at(-1);
}

function restoreBody(body: Bytes, written: Swap, keyring: Keyring): Bytes {
  const raw = latin1toString(body);
  if (!hasPlaceholder(raw) && !/secret(?::|%3A)/i.test(raw)) return body;
  const text = swapInBody(new TextDecoder("utf-8", { ignoreBOM: true }).decode(body), written);
  if (!placeholdersIn(text).some((found) => keyring.meaningOf(found))) return utf8(text);
  const remedy = "Only a form shows which field a secret came from, so this would overwrite the secret.";
  throw failure("unsupported", { feature: "Sending a secret's placeholder in a request body", remedy });
}

/** Replaces the placeholders that are where the wire put them. Any other is only text. */
class Restorer {
  readonly used = new Map<string, Echo>();
  /** By placeholder, the name under which it was sent. */
  readonly fields = new Map<string, string>();
  readonly filled = new Map<string, CredentialKind>();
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

  /** For a credential's place in what the caller wrote. A stored secret goes there only by name, and if it is for any field. */
  writtenFor(destination: string, redirectedBy: string | undefined, isBody: boolean = false): Swap {
    // A document that was read from an API can be saved back with the passwords that it held.
    const mayGo = ({ origin, goesTo, isGiven, escaping }: Echo): boolean =>
      Boolean(
        goesTo?.includes(destination) ||
          (isGiven && redirectedBy === origin) ||
          (isBody && escaping && origin === destination),
      );
    return (value, escaping, name) => {
      const secret = secretNamedBy(value);
      if (secret) {
        // The caller chose the place, as it does in a URL, so the place says nothing of what the site will do with it.
        const fill = { name: secret, origin: destination, field: name, owner: this.#owner };
        return escapedAs(escaping, this.#keyring.textOf(fill, true), "none");
      }
      let isNumber = false;
      const text = placeholdersIn(value).reduce((text, placeholder) => {
        const echo = this.#keyring.meaningOf(placeholder);
        if (!echo) throw failure("secret_expired");
        if (!("text" in echo) || !mayGo(echo)) return text;
        this.used.set(placeholder, echo);
        this.fields.set(placeholder, name);
        isNumber = echo.escaping === "number" && escaping === "json" && value === placeholder;
        return text.replace(placeholder, () => escapedAs(escaping, echo.text, echo.escaping ?? "none"));
      }, value);
      return isNumber ? { number: text } : text;
    };
  }

  /** A site is told the true address of its own page. Any other gets the placeholders. */
  referrer(address: string, destination: string): string {
    if (!address.startsWith(`${destination}/`)) return address;
    return expandPlaceholders(address, (placeholder) => {
      const echo = this.#keyring.meaningOf(placeholder);
      return echo && "text" in echo && echo.travels && echo.origin === destination ? echo.text : placeholder;
    });
  }

  entry({ name, value, was, isSecret }: FormEntry, page: string | undefined, isInUrl: boolean): FormEntry {
    const ownName = this.served(name, page);
    if (typeof value !== "string") return { name: ownName, value: this.#file(value) };
    return { name: ownName, value: isSecret ? this.#filled(value, name, isInUrl) : this.served(value, page, was) };
  }

  /** Fails sooner than send a placeholder as someone's password. */
  #filled(placeholder: string, field: string, isInUrl: boolean): string {
    const fill = this.#keyring.meaningOf(placeholder);
    if (!fill || "text" in fill || fill.field !== field || fill.owner !== this.#owner) throw failure("secret_expired");
    const text = this.#keyring.textOf(fill, isInUrl);
    this.fields.set(placeholder, field);
    if (fill.kind !== "other") this.filled.set(field, fill.kind ?? "password");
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
