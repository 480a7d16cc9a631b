import type { ServiceCall } from "../../pipeline/service.ts";
import { DEFAULT_SESSION } from "../requests.ts";
import type { Caller } from "../wire/network.ts";

/** Whose session a call is in. The request is not checked yet, so it may be anything. */
export function callerOf({ actor, dappId, request }: ServiceCall): Caller {
  const { session } = Object(request);
  return { actor, dappId, session: typeof session === "string" && session ? session : DEFAULT_SESSION };
}
