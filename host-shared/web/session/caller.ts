import type { Connection, ServiceCall } from "../../pipeline/service.ts";
import { DEFAULT_SESSION } from "../requests.ts";
import { type Caller, callerKey } from "../wire/network.ts";

/** Whose session a call is in. The request is not checked yet, so it may be anything. */
export function callerOf({ actor, dappId, request }: ServiceCall): Caller {
  const { session } = Object(request);
  return { actor, dappId, session: typeof session === "string" && session ? session : DEFAULT_SESSION };
}

/** Returns the connection whose own tab a call uses. A session that the caller names is shared on purpose. */
export const tabOwnerOf = (call: ServiceCall): Connection | undefined =>
  callerOf(call).session === DEFAULT_SESSION ? call.connection : undefined;

/** Names a tab. The cookie jar is named by the caller alone, so all of its connections share their logins. */
export const tabKey = (call: ServiceCall, connectionId: string | undefined = tabOwnerOf(call)?.id): string =>
  callerKey(callerOf(call)) + (connectionId ?? "");
