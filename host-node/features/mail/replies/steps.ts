import { isDeepStrictEqual } from "node:util";
import type { Awaitable } from "../../../../host-shared/base/ports.ts";
import type { Json } from "../../../../host-shared/base/values/json.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import type { EffectScope, ServiceCall } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { Step } from "../../../../host-shared/runtime/pipeline/step.ts";
import type { RunOptions, Vault } from "../../../../host-shared/vault/vault.ts";
import { RUNTIME } from "./state.ts";

type Work = (scope: EffectScope) => Awaitable<Json>;
type Expected = { action: string; request: Json; work: Work };

/** The runtime's own steps. The state trusts their payloads, so one that it did not begin is refused. */
export class OwnSteps {
  readonly #vault: Vault;
  readonly #expected = new Set<Expected>();

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** Resolves once the step is durable, and so in the state. Mail and drafts go in `work`'s answer, which can be pruned. */
  async take<Result = Json>(
    action: string,
    payload: object,
    work: Work = () => null,
    options: RunOptions = {},
  ): Promise<Step<Result>> {
    // A round trip through JSON leaves out what is undefined.
    const expected = { action, request: JSON.parse(JSON.stringify(payload)), work };
    this.#expected.add(expected);
    try {
      return await this.#vault.run<Result>(action, expected.request, { actor: RUNTIME, ...options });
    } finally {
      this.#expected.delete(expected);
    }
  }

  async perform({ action, request }: ServiceCall, scope: EffectScope): Promise<Json> {
    const found = [...this.#expected].find(
      (each) => each.action === action && isDeepStrictEqual(each.request, request),
    );
    if (!found) throw failure("reply_internal", { action });
    this.#expected.delete(found);
    return found.work(scope);
  }
}
