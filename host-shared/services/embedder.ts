import type { EffectScope, Service, ServiceCall, Services } from "../pipeline/service.ts";
import type { Awaitable } from "../ports.ts";
import type { Json } from "../protocol/json.ts";

/** Answers a dApp's `ctx.call(name, request)`. The answer is sealed, so a replay never calls it. */
export type ServiceFunction = (
  // biome-ignore lint/suspicious/noExplicitAny: it is JSON, in a shape that only the embedder knows.
  request: any,
  caller: Pick<ServiceCall, "actor" | "dappId"> & Pick<EffectScope, "signal">,
) => Awaitable<unknown>;

/** Each function becomes the action, and the capability, `service.NAME`. */
export function embedderServices(functions: Record<string, ServiceFunction> = {}): Services {
  return Object.fromEntries(
    Object.entries(functions).map(([name, answer]) => [`service.${name}`, () => serviceOf(answer)]),
  );
}

function serviceOf(answer: ServiceFunction): Service {
  return {
    // One that never settles must not hold up its dApp, or `close`, past the deadline.
    perform: ({ request, actor, dappId }, { signal }) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => reject(signal.reason));
        // A copy, since the request is still to be recorded.
        const answered = answer(structuredClone(request), { actor: { ...actor }, dappId, signal });
        Promise.resolve(answered as Json).then(resolve, reject);
      }),
  };
}
