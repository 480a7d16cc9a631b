import type { Bound } from "../../base/bound.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import type { Platform } from "../../base/ports.ts";
import { strictJson } from "../../base/strict-json.ts";
import { untilAborted } from "../../base/until-aborted.ts";
import { encodeJson, type Json, type JsonObject } from "../../base/values/json.ts";
import type { Service, Services } from "../../runtime/pipeline/service.ts";
import { type HostService, type HostServices, type ServiceCaller, ServiceError } from "./host-service.ts";

/** With its prefix, a name that the kernel accepts. */
const NAME = /^[\w.-]{1,56}$/;
/** As much as a payload, since copying and sealing it hold the event loop and burn no fuel. */
const ANSWER: Bound = { what: "A service's answer", limit: 4 << 20 };

/** Each becomes the action, and the capability, `service.NAME`. */
export function embedderServices(platform: Platform, offered: HostServices = {}): Services {
  const loaders = Object.entries(offered).map(([name, given]) => {
    const service = serviceOf(platform, name, checked(name, typeof given === "function" ? { run: given } : given));
    return [`service.${name}`, () => service];
  });
  return Object.fromEntries(loaders);
}

/** A misspelt `mutating` must not pass for a service that only reads. */
function checked(name: string, service: HostService): HostService {
  const refuse = (problem: string): Error => failure("invalid_input", { path: `services.${name}`, problem });
  if (!NAME.test(name)) throw refuse("must be named with up to 56 letters, digits, dots, dashes and underscores");
  const { run, mutating = false, ...rest } = service ?? {};
  if (typeof run === "function" && typeof mutating === "boolean" && Object.keys(rest).length === 0) return service;
  throw refuse("must be a function, or { mutating: true, run } where run is that function");
}

function serviceOf(platform: Platform, name: string, service: HostService): Service {
  return {
    async perform({ action, request, actor, dappId }, { signal, seed: callId, dispatch }) {
      if (service.mutating) {
        const digest = await platform.sha256(encodeJson([action, request]));
        const detail = { kind: "service", callId, request };
        const dispatched = await dispatch({ digest, summary: `${action} call ${callId}`, detail });
        if (signal.aborted) dispatched.neverLeft();
      }
      const caller: ServiceCaller = { actor: { ...actor }, dappId, callId, signal };
      signal.throwIfAborted();
      // A copy, since the request is still to be recorded.
      const asking = ask(name, service, structuredClone(request), caller);
      // A function that never settles must not hold up its dApp, or `close`, past the deadline.
      return copyOf((await untilAborted(asking, signal)) ?? null, "result");
    },
  };
}

async function ask(name: string, service: HostService, request: Json, caller: ServiceCaller): Promise<unknown> {
  try {
    return await service.run(request, caller);
  } catch (cause) {
    const told =
      cause instanceof ServiceError
        ? errorOf({
            code: `service.${cause.code}`,
            data: copyOf({ ...cause.data, message: cause.message }) as JsonObject,
          })
        : failure("service_failed", { service: name });
    throw told.causedBy(cause);
  }
}

const copyOf = (given: unknown, root?: string): Json => JSON.parse(strictJson(given, ANSWER, root));
