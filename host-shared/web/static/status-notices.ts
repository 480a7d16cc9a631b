// What a refusal says in its headers, which no page shows. A notice is the engine's, so it repeats only checked values.

import { lowerCase } from "../../base/text/unicode.ts";
import { URL } from "../../base/text/url.ts";
import { shellWord } from "../../base/values/shell-word.ts";
import type { WebResponse } from "../../net/http/http.ts";

const HTTP_DATE = /^[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT$/;

export function statusNotices({ status, headers, url }: WebResponse): string[] {
  if (status === 401) return [challengeNotice(headers["www-authenticate"] ?? "", new URL(url).origin)];
  const wait = status >= 400 ? (headers["retry-after"]?.trim() ?? "") : "";
  if (/^\d{1,10}$/.test(wait)) return [`The site asks you to wait ${wait} seconds before trying again (Retry-After).`];
  return HTTP_DATE.test(wait) ? [`The site asks you to wait until ${wait} before trying again (Retry-After).`] : [];
}

function challengeNotice(header: string, origin: string): string {
  const unquoted = header.replace(/"[^"]*"/g, '""');
  const schemes = [...unquoted.matchAll(/(?:^|,) *([A-Za-z][\w-]{0,30})(?= *,| *$| +[^= ])/g)].map(
    ([, name = ""]) => name,
  );
  if (schemes.length === 0) return "The site wants a login, and names no HTTP scheme for it.";
  const realm = /\brealm="([\w .:/@-]{1,60})"/i.exec(header)?.[1];
  const asks = `The site asks for ${schemes.slice(0, 4).join(" or ")} authentication${realm ? `, realm "${realm}"` : ""}.`;
  const kind = schemes.map((scheme) => lowerCase(scheme)).find((scheme) => scheme === "basic" || scheme === "bearer");
  if (!kind) return `${asks} Only Basic, Bearer and fixed headers can be sent.`;
  const value = kind === "basic" ? "user:password" : "a token";
  return `${asks} The operator can store ${value}, or correct the one stored: counterfoil secret set NAME --origin ${shellWord(origin)} --kind ${kind}`;
}
