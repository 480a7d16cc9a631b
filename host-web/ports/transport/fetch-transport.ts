import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { withoutFragment } from "../../../host-shared/base/web-url.ts";
import type { Config } from "../../../host-shared/net/config/config.ts";
import { fixedAddresses, hostOf, isThisMachine, portOf } from "../../../host-shared/net/http/addresses.ts";
import type {
  Transport,
  TransportRequest,
  TransportResponse,
  TransportTarget,
} from "../../../host-shared/net/http/transport.ts";

/** A browser hides addresses, cookies and redirects. Told so, the wire refuses by name whatever depends on them. */
export class FetchTransport implements Transport {
  readonly features = [];
  readonly #config: Config;

  constructor(config: Config) {
    this.#config = config;
  }

  async check({ url }: TransportTarget): Promise<void> {
    // `fetch` parses the address again, with the browser's parser. It must send what the log shows.
    const sent = withoutFragment(url.href);
    if (!URL.canParse(sent) || new URL(sent).href !== sent)
      throw failure("unsupported", {
        feature: `An address at ${url.origin} that this browser would rewrite`,
        remedy: "Percent-encode its unusual characters, or open it from Node.",
      });
    if (this.#config.get("network.refused").some((origin) => placeOf(new URL(origin)) === placeOf(url)))
      throw failure("destination_denied", { origin: url.origin, reason: "refused" });
  }

  async send(request: TransportRequest): Promise<TransportResponse> {
    await this.check(request);
    const { "user-agent": _theBrowsersOwn, ...headers } = request.headers;
    const discarded = new AbortController();
    request.signal.throwIfAborted();
    request.onSend();
    const response = await fetch(request.url.href, {
      method: request.method,
      headers,
      body: request.body,
      signal: AbortSignal.any([request.signal, discarded.signal]),
      // A redirect that the browser followed would pass by the origin policy and the write-ahead.
      redirect: "manual",
      // An agent must not act with the logins of whoever has the page open.
      credentials: "omit",
      referrerPolicy: "no-referrer",
      cache: "no-store",
    }).catch(failing(request, "fetch"));
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      setCookies: [],
      body: chunksOf(response, request),
      discard: () => discarded.abort(),
    };
  }

  async close(): Promise<void> {}
}

/** The same for all of this machine's names. */
function placeOf(url: URL): string {
  return `${fixedAddresses(hostOf(url))?.some(isThisMachine) ? "localhost" : hostOf(url)} ${portOf(url)}`;
}

const failing =
  ({ url, signal }: TransportRequest, problem: string) =>
  (): never => {
    signal.throwIfAborted();
    throw failure("network_error", { origin: url.origin, problem });
  };

async function* chunksOf({ body }: Response, request: TransportRequest): AsyncGenerator<Bytes> {
  const reader = body?.getReader();
  while (reader) {
    const { value } = await reader.read().catch(failing(request, "closed"));
    if (!value) return;
    yield value;
  }
}
