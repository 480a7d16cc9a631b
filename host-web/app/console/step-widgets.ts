import type { StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import { h } from "../../ui/dom.ts";
import { type RenderOptions, render } from "../../ui/widgets/render.ts";
import type { ConsoleSession } from "./session.ts";

/** A step's screen, drawn from its entry. A service's answer is not in the entry, so its caller gives `result`. */
export async function stepWidgets(
  session: ConsoleSession,
  { outcome }: StepAccount,
  headingLevel: RenderOptions["headingLevel"],
  result: unknown = "result" in outcome ? outcome.result : null,
): Promise<HTMLElement> {
  const element = h("div");
  const { widgets } = outcome;
  render(element, { result, widgets, layout: await session.layout(widgets) }, { headingLevel });
  return element;
}
