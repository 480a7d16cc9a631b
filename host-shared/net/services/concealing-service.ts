import { failure } from "../../base/errors/failure.ts";
import { isObject, type Json, type JsonObject } from "../../base/values/json.ts";
import type { EffectScope, Service, ServiceCall } from "../../runtime/pipeline/service.ts";

export const CONCEALED = "(concealed)";

export type ConcealingAction = {
  fields: string[];
  /** The payload as the log holds it. It is given only `fields`, since a misspelt one may hold a credential. */
  recorded(payload: JsonObject): JsonObject;
  perform(payload: JsonObject, scope: EffectScope): Promise<Json>;
};

/** Operator steps whose payloads the log must not hold in full. They share a queue, so one payload waits at a time. */
export function concealingService(queue: string, actions: Record<string, ConcealingAction>): Service {
  let waiting: Json = null;
  const actionOf = ({ action }: ServiceCall): ConcealingAction => actions[action] as ConcealingAction;
  return {
    queue: () => queue,
    conceal(call) {
      waiting = call.request;
      const { fields, recorded } = actionOf(call);
      const payload = Object.entries(isObject(waiting) ? waiting : {}).filter(([field]) => fields.includes(field));
      return JSON.parse(JSON.stringify(recorded(Object.fromEntries(payload))));
    },
    async perform(call, scope) {
      const payload = waiting;
      waiting = null;
      return actionOf(call).perform(checkFields(payload, call.action, actionOf(call).fields), scope);
    },
  };
}

export function checkFields(payload: Json, action: string, fields: string[]): JsonObject {
  if (isObject(payload) && Object.keys(payload).every((key) => fields.includes(key) || payload[key] === undefined))
    return payload;
  const problem =
    fields.length > 0 ? `takes an object with only these fields: ${fields.join(", ")}` : "takes no fields";
  throw failure("invalid_input", { path: action, problem });
}
