import type { Bound } from "../../base/bound.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import type { Platform } from "../../base/ports.ts";
import { strictJson } from "../../base/strict-json.ts";
import { untilAborted } from "../../base/until-aborted.ts";
import { packJson, unpackJson } from "../../base/values/any-json.ts";
import { encodeJson, type Json, type JsonObject } from "../../base/values/json.ts";
import { clip } from "../../proof/audit/loose-json.ts";
import type { Service, Services } from "../../runtime/pipeline/service.ts";
import { type HostService, type HostServices, type ServiceCaller, ServiceError } from "./host-service.ts";

/** With its prefix, a name that the kernel accepts. */
const NAME = /^[\w.-]{1,56}$/;
/** As much as a payload, since copying and sealing it hold the event loop and burn no fuel. */
const ANSWER: Bound = { what: "A service's answer", limit: 4 << 20 };
/** How many characters of a request stand in its summary, and in its approval. */
const SUMMARY = 200;
const SHOWN = 64 << 10;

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
  const { run, mutating = false, approval = false, ...rest } = service ?? {};
  const hasFlags = typeof mutating === "boolean" && typeof approval === "boolean";
  if (typeof run === "function" && hasFlags && Object.keys(rest).length === 0) return service;
  throw refuse("must be a function, or { mutating, approval, run } where run is that function");
}

function serviceOf(platform: Platform, name: string, service: HostService): Service {
  return {
    takesAnyJson: true,
    async perform({ action, request: recorded, actor, dappId }, { signal, seed: callId, approved, decide, dispatch }) {
      const request = dappId ? recorded : unpackJson(recorded);
      const permit = { server: "service", tool: name, approval: service.approval };
      const needsApproval = decide(permit) === "ask" || undefined;
      if (service.mutating || needsApproval || approved) {
        const packed = packJson(request);
        const text = JSON.stringify(request);
        const dispatched = await dispatch({
          digest: await platform.sha256(encodeJson([action, packed])),
          summary: `${action}${needsApproval || approved ? ` ${clip(text, SUMMARY)},` : ""} call ${callId}`,
          detail: { kind: "service", action, callId, request: packed },
          request: text.length > SHOWN ? undefined : packed,
          needsApproval,
          permit,
        });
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
