import { randomUUID } from "node:crypto";
import type { Cdp } from "../process/cdp.ts";

type Login = { username: string; password: string };
type Paused = { requestId: string; request: { url: string } };

/** The proxy answers this host itself, with nothing. */
export const PROXY_HOST = "proxy.counterfoil.invalid";

/** Short-lived pages in a context, for what only a page can do. No site's content is loaded in them. */
export class ScratchPages {
  readonly #cdp: Cdp;
  readonly #browserContextId: string;

  constructor(cdp: Cdp, browserContextId: string) {
    this.#cdp = cdp;
    this.#browserContextId = browserContextId;
  }

  /** Answers the proxy's challenge once. The context then sends the credential with every request, a worker's too. */
  logIn(login: Login): Promise<void> {
    return this.#withPage(`http://${PROXY_HOST}/`, {
      "Fetch.requestPaused": ({ requestId }) => ["Fetch.continueRequest", { requestId }],
      "Fetch.authRequired": ({ requestId }) => [
        "Fetch.continueWithAuth",
        { requestId, authChallengeResponse: { response: "ProvideCredentials", ...login } },
      ],
    });
  }

  /** Runs a script in an empty page of that origin. */
  run(origin: string, expression: string): Promise<void> {
    const empty = { responseCode: 200, responseHeaders: [{ name: "content-type", value: "text/html" }], body: "" };
    return this.#withPage(
      `${origin}/${randomUUID()}`,
      { "Fetch.requestPaused": ({ requestId }) => ["Fetch.fulfillRequest", { requestId, ...empty }] },
      expression,
    );
  }

  async #withPage(
    url: string,
    answers: Record<string, (event: Paused) => [method: string, params: object]>,
    expression?: string,
  ): Promise<void> {
    const cdp = this.#cdp;
    const page = { url: "about:blank", browserContextId: this.#browserContextId, background: true };
    const { targetId } = await cdp.send<{ targetId: string }>("Target.createTarget", page);
    const { sessionId } = await cdp.send<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
    const stops = Object.entries(answers).map(([event, answer]) =>
      cdp.on<Paused>(event, (params, from) => {
        if (from === sessionId) cdp.send(...answer(params), sessionId).catch(() => {});
      }),
    );
    try {
      await cdp.send("Fetch.enable", { handleAuthRequests: true, patterns: [{ urlPattern: "*" }] }, sessionId);
      await cdp.send("Page.navigate", { url }, sessionId);
      if (expression) await cdp.send("Runtime.evaluate", { expression }, sessionId);
    } finally {
      for (const stop of stops) stop();
      await cdp.send("Target.closeTarget", { targetId });
    }
  }
}
