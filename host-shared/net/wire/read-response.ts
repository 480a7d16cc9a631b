import { failure } from "../../base/errors/failure.ts";
import type { Bytes } from "../../base/values/json.ts";
import { concatBytes } from "../http/concat-bytes.ts";
import { isShownHeader } from "../http/headers.ts";
import type { WebResponse } from "../http/http.ts";
import { kindOfParameter } from "../secrets/classify.ts";
import type { HopResponse } from "./hop.ts";

const MAX_PAGE_BYTES = 10_000_000;

/** Reads a whole response, and returns it as it may be shown and sealed. `convert` may give a redacted body in place of its own. */
export async function readRedacted(
  response: HopResponse,
  convert?: (body: Bytes) => Promise<{ body: Bytes } | undefined>,
): Promise<WebResponse> {
  const { method, url, redactor, isChange } = response;
  const chunks: Bytes[] = [];
  for await (const chunk of limitedBody(response, "The response", MAX_PAGE_BYTES)) chunks.push(chunk);
  const body = concatBytes(chunks);

  const shown = Object.entries(response.headers).filter(([name]) => isShownHeader(name));
  // A token that one part gives away is then known in the parts after it, so the headers are read before and after.
  for (const [name, value] of shown) if (kindOfParameter(name, value)) await redactor.header(name, value);
  const address = await redactor.url(url);
  const content = (await convert?.(body)) ?? { body: await redactor.body(body, response.headers["content-type"]) };
  const headers = shown.map(async ([name, value]) => [await redactor.text(name), await redactor.header(name, value)]);
  return {
    url: address,
    status: response.status,
    headers: Object.fromEntries(await Promise.all(headers)),
    ...content,
    method,
    ...(isChange && method === "GET" && { acted: true }),
  };
}

/** Streams a body as it came, and fails once it is over `limit` bytes. */
export async function* limitedBody(
  response: HopResponse,
  what: string,
  limit: number,
  onChunk?: () => void,
): AsyncGenerator<Bytes> {
  const tooLarge = (): Error => failure("limit_exceeded", { what, limit, unit: "bytes" });
  if (response.method !== "HEAD" && Number(response.headers["content-length"]) > limit) throw tooLarge();
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    onChunk?.();
    yield chunk;
  }
}
