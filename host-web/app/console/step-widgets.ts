import type { StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import type { Drawable } from "../../ui/widgets/render.ts";
import type { ConsoleSession } from "./session.ts";

/** A step's screen, from its entry. A service's answer is not in the entry, so its caller gives `result`. */
export async function screenOf(
  session: ConsoleSession,
  entry: StepAccount,
  result: unknown = "result" in entry.outcome ? entry.outcome.result : null,
): Promise<Drawable> {
  const { widgets } = entry.outcome;
  return { result, widgets, layout: await session.layout(widgets), entry };
}
