import { toBase64 } from "@exodus/bytes/base64.js";
import { failure, invalidInput } from "../../base/errors/failure.ts";
import { parseAddress } from "../../base/text/url.ts";
import { type Bytes, fromUtf8, isObject, type Json, type JsonObject, utf8 } from "../../base/values/json.ts";
import type { Service } from "../../runtime/pipeline/service.ts";
import { HEADER_NAME, isCredentialHeader, isWiresOwnHeader } from "../http/headers.ts";
import type { WebRequest, WebResponse } from "../http/http.ts";
import { swapInBody, swapInHeader, swapInUrl } from "../secrets/swap.ts";
import { writtenCredential } from "../secrets/written.ts";
import type { Network } from "../wire/network.ts";
import { concealRequest } from "./conceal-request.ts";
import { checkFields } from "./concealing-service.ts";

const METHODS = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];
const USE_A_SECRET =
  "would put a credential in the log. The operator can store it: counterfoil secret set NAME --origin ORIGIN --kind basic, bearer or header";

/** Serves `network.request`: `{url, method?, headers?, body?}` gives `{status, url, headers, body, encoding?}`. */
export function createRequestService(network: Network): Service {
  return {
    conceal: ({ request }) => concealRequest(request, network),
    async perform({ action, request, actor, dappId }, scope) {
      const asked = requestOf(checkFields(request, action, ["url", "method", "headers", "body"]));
      // No web session has this name, so a page's login is never lent to a bare request.
      const wire = network.wire({ actor, dappId, session: "\0network" }, scope);
      try {
        const approved = await wire.approved();
        if (dappId !== undefined && !approved) refuseCredentials(asked);
        const answer = await answerOf(await wire.fetch(approved?.request ?? asked));
        await network.lend(JSON.stringify(answer));
        return answer;
      } finally {
        scope.trace({ wire: await wire.seal() });
      }
    },
    close: () => network.close(),
  };
}

function refuseCredentials({ url, headers, body }: WebRequest): void {
  const parameter = writtenCredential((swap) => {
    swapInUrl(url, swap);
    for (const [name, value] of Object.entries(headers)) swapInHeader(name, value, swap);
    if (body) swapInBody(fromUtf8(body), swap);
  });
  if (parameter) throw failure("secret_required", { parameter });
}

function requestOf({ url: address, method: verb = "GET", headers: written = {}, body = null }: JsonObject): WebRequest {
  if (typeof address !== "string") throw invalidInput("url", "is required, such as https://example.org/");
  const url = parseAddress(address);
  if (url.username || url.password) throw invalidInput("url", USE_A_SECRET);
  const method = METHODS.find((known) => typeof verb === "string" && known === verb.toUpperCase());
  if (!method) throw invalidInput("method", `must be one of ${METHODS.join(", ")}`);
  const headers = { accept: "*/*", ...headersOf(written) };
  if (body === null) return { method, url: url.href, headers };

  if (method === "GET" || method === "HEAD")
    throw invalidInput("body", `cannot go with ${method}. Give a method, such as POST`);
  const bytes = utf8(typeof body === "string" ? body : JSON.stringify(body));
  const type = typeof body === "string" ? "text/plain;charset=UTF-8" : "application/json";
  return { method, url: url.href, headers: { "content-type": type, ...headers }, body: bytes };
}

function headersOf(written: Json): Record<string, string> {
  if (!isObject(written)) throw invalidInput("headers", "must be an object of names and values");
  const checked = Object.entries(written).map(([spelled, value]) => {
    const [name, path] = [spelled.toLowerCase(), `headers[${JSON.stringify(spelled)}]`];
    if (!HEADER_NAME.test(name)) throw invalidInput(path, "is not a header's name");
    if (isWiresOwnHeader(name)) throw invalidInput(path, "is set by the wire. Leave it out");
    if (isCredentialHeader(name)) throw invalidInput(path, USE_A_SECRET);
    if (typeof value !== "string" || /[^\t -~]/.test(value)) throw invalidInput(path, "must be one line of ASCII text");
    return [name, value.trim()];
  });
  return Object.fromEntries(checked);
}

async function answerOf({ status, url, headers, body }: WebResponse): Promise<Json> {
  const text = await textOf(body, headers["content-type"]);
  return {
    status,
    url,
    headers,
    ...(text === undefined ? { body: toBase64(body), encoding: "base64" } : { body: text }),
  };
}

/** Undefined unless the bytes are text in their declared encoding, or else in UTF-8. */
async function textOf(body: Bytes, contentType: string = ""): Promise<string | undefined> {
  const label = /charset\s*=\s*"?([^\s";]+)/i.exec(contentType)?.[1] ?? "utf-8";
  const Decoder = /^utf-?8$/i.test(label) ? TextDecoder : (await import("@exodus/bytes/encoding.js")).TextDecoder;
  try {
    return new Decoder(label, { fatal: true }).decode(body);
  } catch {
    return undefined;
  }
}
