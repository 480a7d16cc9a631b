// From a request that holds real secrets to the one that is recorded, and the check that none goes astray.

import { failure } from "../../../../host-shared/base/errors/failure.ts";
import { URL as WebUrl } from "../../../../host-shared/base/text/url.ts";
import type { Bytes } from "../../../../host-shared/base/values/json.ts";
import { hasPlaceholder } from "../../../../host-shared/base/values/placeholder.ts";
import { needlesOfCookies } from "../../../../host-shared/net/cookies/needles.ts";
import type { WebRequest } from "../../../../host-shared/net/http/http.ts";
import { kindOfParameter } from "../../../../host-shared/net/secrets/classify.ts";
import type { Needle } from "../../../../host-shared/net/secrets/keyring.ts";
import { Redactor } from "../../../../host-shared/net/secrets/redactor.ts";
import { needlesOfSent } from "../../../../host-shared/net/secrets/sent-needles.ts";
import { type Swap, swapInBody, swapInHeader } from "../../../../host-shared/net/secrets/swap.ts";
import type { HopContext } from "../../../../host-shared/net/wire/hop.ts";
import { ownerKey } from "../../../../host-shared/net/wire/network.ts";
import type { PageRequest } from "./page-request.ts";

/** They say nothing of what a request asks for. */
const UNRECORDED = /^(?:sec-.*|accept-language|cache-control|pragma|if-none-match|if-modified-since)$/;

const textOf = (bytes: Bytes | undefined): string => Buffer.from(bytes ?? []).toString("latin1");

/** Throws `secret_denied` if a request holds a secret that is for another origin. */
export async function refuseStraySecrets({ url, headers, body }: PageRequest, context: HopContext): Promise<void> {
  const { keyring } = context;
  const filled = keyring.filledBy(ownerKey(context.caller));
  // A secret that is plain words could be in any address, until it has been typed.
  const secrets = [...keyring.needles().filter(({ anyCase }) => anyCase), ...filled];
  const own = new Set(secrets.filter(({ origin }) => origin === url.origin).map(({ text }) => text));
  const strangers = secrets.filter(({ text }) => !own.has(text));
  if (strangers.length === 0) return;
  const text = [url.href, ...Object.entries(headers).flat(), textOf(body)].join("\n");
  const needles = [...strangers, ...filled.filter(({ text }) => !own.has(text)).flatMap((each) => needlesOfSent(each))];
  const found = await new Redactor(keyring, url.origin, needles).firstIn(text);
  if (found) throw failure("secret_denied", { origin: url.origin, own: found.origin });
}

/** Returns the request with a placeholder for each credential, and what its answer must be searched for. */
export async function concealRequest(
  { method, url, headers, body }: PageRequest,
  { keyring, jar, caller }: HopContext,
): Promise<{ request: WebRequest; needles: Needle[] }> {
  const { origin } = url;
  const owner = ownerKey(caller);
  const sent = `${url.search} ${textOf(body)}`;
  const filled = body || url.search ? keyring.filledBy(owner).filter((each) => each.origin === origin) : [];
  const needles = filled.flatMap((each) => needlesOfSent(each, each.field));
  const cookies = needlesOfCookies(await jar.cookiesFor({ url, method }));
  const redactor = new Redactor(keyring, origin, [...keyring.needlesFor(origin, owner), ...needles, ...cookies]);
  const swapFor =
    (isHeader: boolean): Swap =>
    (text, escaping, name) => {
      if (hasPlaceholder(text)) return text;
      const label = kindOfParameter(name, text) ?? "code";
      const echo = { text, origin, escaping, travels: true };
      // A page may show the token that it sends, without the word before it.
      keyring.notice(label, { ...echo, text: isHeader ? text.replace(/^\w+ /, "") : text });
      return keyring.placeholderForEcho(label, echo);
    };

  const swapped = body && swapInBody(textOf(await redactor.file(body)), swapFor(false), url.href);
  const recorded: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    if (!UNRECORDED.test(name)) recorded[name] = swapInHeader(name, await redactor.text(value), swapFor(true));
  }
  const request: WebRequest = {
    method,
    url: await redactor.url(new WebUrl(url.href)),
    headers: recorded,
    body: swapped === undefined ? undefined : new Uint8Array(Buffer.from(swapped, "latin1")),
    from: recorded.referer ?? "about:blank",
  };
  // A short secret turns up by chance, so it is looked for only in the answer to a request that may hold it.
  return { request, needles: needles.filter(({ text, standsAt }) => !standsAt || sent.includes(text)) };
}
