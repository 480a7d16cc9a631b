import type { Actor } from "../../base/values/entry.ts";
import type { Pipeline } from "./pipeline.ts";

/** Resolves once the state says that the actor, if it is an agent, has read that origin while logged in. */
export async function restrict(
  pipeline: Pick<Pipeline, "kernel" | "run">,
  actor: Actor,
  origin: string,
): Promise<void> {
  if (actor.role === "operator" || pipeline.kernel.state.restrictionOf(actor.name).includes(origin)) return;
  await pipeline.run({ action: "system.restrict", payload: { origin }, actor, internal: true });
}
