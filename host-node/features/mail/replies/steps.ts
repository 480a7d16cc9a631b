import type { Awaitable } from "../../../../host-shared/base/ports.ts";
import type { Json } from "../../../../host-shared/base/values/json.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import type { ClientWindow, EffectScope, ServiceCall } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { Step } from "../../../../host-shared/runtime/pipeline/step.ts";
import type { RunOptions, Vault } from "../../../../host-shared/vault/vault.ts";
import { RUNTIME } from "./state.ts";

type Work = (scope: EffectScope) => Awaitable<Json>;

/** The connection of one step that the runtime began. It brings the step's work along, and no caller can make one. */
class OwnCall implements ClientWindow {
  readonly id = "replies";
  readonly closed = new AbortController().signal;
  readonly work: Work;

  constructor(work: Work) {
    this.work = work;
  }
}

/**
 * Takes one of the runtime's own steps. Resolves once it is durable, and so in the state. Mail and drafts go in
 * `work`'s answer, which can be pruned.
 */
export function takeOwnStep<Result = Json>(
  vault: Vault,
  action: string,
  payload: object,
  work: Work = () => null,
  options: RunOptions = {},
): Promise<Step<Result>> {
  // A round trip through JSON leaves out what is undefined.
  const request = JSON.parse(JSON.stringify(payload));
  return vault.run<Result>(action, request, { actor: RUNTIME, ...options, connection: new OwnCall(work) });
}

/** The state trusts these steps' payloads, so one that the runtime did not begin is refused. */
export async function performOwnStep({ action, connection }: ServiceCall, scope: EffectScope): Promise<Json> {
  if (!(connection instanceof OwnCall)) throw failure("reply_internal", { action });
  return connection.work(scope);
}
