// What a page's Content Security Policy (level 3) says about its styles.

import { toBase64 } from "@exodus/bytes/base64.js";
import { sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { lowerCase } from "../../../base/text/unicode.ts";
import { URL } from "../../../base/text/url.ts";
import { utf8 } from "../../../base/values/json.ts";

const HOST_SOURCE = /^(?:([a-z][a-z\d+.-]*):\/\/)?(\*|(?:\*\.)?[^/:*']+)(?::(\d+|\*))?(\/[^?#]*)?/i;
const DIGESTS = Object.entries({ sha256, sha384, sha512 });

type Directives = Map<string, string[]>;

/** Every one of a page's policies must allow a style. */
export class StylePolicy {
  readonly #page: URL;
  readonly #policies: Directives[];

  constructor(page: URL, policies: Directives[] = []) {
    this.#page = page;
    this.#policies = policies;
  }

  /** Returns this policy with those of a header or a `<meta>` added. */
  and(list: string | undefined): StylePolicy {
    if (!list) return this;
    const added = list.split(",").map((policy): Directives => {
      const directives = policy.split(";").map((directive) => directive.trim().split(/\s+/));
      // The first of a repeated directive counts.
      return new Map(directives.reverse().map(([name = "", ...sources]) => [lowerCase(name), sources]));
    });
    return new StylePolicy(this.#page, [...this.#policies, ...added]);
  }

  allowsInline(kind: "elem" | "attr", text: string, nonce?: string): boolean {
    return this.#all(kind, (sources) => {
      if (!sources.some((source) => /^'(?:nonce|sha\d+)-/i.test(source))) return has(sources, "'unsafe-inline'");
      if (nonce && sources.includes(`'nonce-${nonce}'`)) return true;
      return (kind === "elem" || has(sources, "'unsafe-hashes'")) && hasDigestOf(text, sources);
    });
  }

  /** Returns the address that a browser would ask for. */
  upgraded(url: URL): URL {
    const upgrades =
      url.protocol === "http:" && this.#policies.some((policy) => policy.has("upgrade-insecure-requests"));
    return upgrades && !isLoopback(url) ? new URL(`https${url.href.slice(4)}`) : url;
  }

  /** After a redirect, paths no longer count. */
  allowsSheet(url: URL, nonce: string | undefined, isRedirect = false): boolean {
    if (this.#page.protocol === "https:" && url.protocol === "http:" && !isLoopback(url)) return false;
    return this.#all("elem", (sources) =>
      sources.some((source) => (nonce && source === `'nonce-${nonce}'`) || this.#covers(source, url, isRedirect)),
    );
  }

  #all(kind: string, allows: (sources: string[]) => boolean): boolean {
    return this.#policies.every((policy) => {
      const sources = policy.get(`style-src-${kind}`) ?? policy.get("style-src") ?? policy.get("default-src");
      return !sources || allows(sources);
    });
  }

  #covers(source: string, url: URL, isRedirect: boolean): boolean {
    const page = this.#page;
    const fitsScheme = (scheme: string): boolean =>
      url.protocol === scheme || (scheme === "http:" && url.protocol === "https:");
    if (source === "*") return url.protocol !== "data:";
    if (lowerCase(source) === "'self'") return url.host === page.host && fitsScheme(page.protocol);
    if (/^[a-z][a-z\d+.-]*:$/i.test(source)) return fitsScheme(lowerCase(source));
    const [, scheme, written, port, path] = HOST_SOURCE.exec(source) ?? [];
    if (!written || !fitsScheme(scheme ? `${lowerCase(scheme)}:` : page.protocol)) return false;
    const host = lowerCase(written);
    const fitsHost = host[0] === "*" ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
    const isDefault =
      url.port === "" && (port === undefined || port === "80" || (port === "443" && url.protocol === "https:"));
    const fitsPath =
      !path || isRedirect || (path.endsWith("/") ? url.pathname.startsWith(path) : url.pathname === path);
    return fitsHost && (port === "*" || port === url.port || isDefault) && fitsPath;
  }
}

const has = (sources: string[], keyword: string): boolean => sources.some((source) => lowerCase(source) === keyword);
const isLoopback = ({ hostname }: URL): boolean => /^(?:127\.[\d.]+|\[::1\]|(?:.*\.)?localhost)$/.test(hostname);

const hasDigestOf = (text: string, sources: string[]): boolean =>
  DIGESTS.some(([name, digest]) => {
    const listed = sources.filter((source) => source.startsWith(`'${name}-`));
    return listed.length > 0 && listed.includes(`'${name}-${toBase64(digest(utf8(text)))}'`);
  });
