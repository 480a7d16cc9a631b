import { type JarOwner, ownerKey } from "../../net/wire/network.ts";
import type { ClientWindow, ServiceCall } from "../../runtime/pipeline/service.ts";
import { DEFAULT_SESSION } from "../actions/requests.ts";

/** Whose session a call is in. The request is not checked yet, so it may be anything. */
export function jarOwnerOf({ actor, dappId, request }: ServiceCall): JarOwner {
  const { session } = Object(request);
  return { actor, dappId, session: typeof session === "string" && session ? session : DEFAULT_SESSION };
}

/** Returns the connection whose own tab a call uses. A session that the caller names is shared on purpose. */
export const tabOwnerOf = (call: ServiceCall): ClientWindow | undefined =>
  jarOwnerOf(call).session === DEFAULT_SESSION ? call.connection : undefined;

/** Names a tab. The cookie jar is named by the caller alone, so all of its connections share their logins. */
export const tabKey = (call: ServiceCall, connectionId: string | undefined = tabOwnerOf(call)?.id): string =>
  ownerKey(jarOwnerOf(call)) + (connectionId ?? "");
