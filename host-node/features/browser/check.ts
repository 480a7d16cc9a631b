import type { DoctorCheck, Finding } from "../../toolkit/feature.ts";
import type { Invocation } from "../../toolkit/invocation.ts";
import { findBrowser } from "./process/find.ts";

export const browserChecks: Record<string, DoctorCheck> = { Browser: checkBrowser };

/** A missing browser is a fault only once the operator has asked for one. */
async function checkBrowser(invocation: Invocation): Promise<Finding> {
  const { settings } = await invocation.ask<{ settings: { value: string }[] }>("config.get", { key: "web.browser" });
  const setting = settings[0]?.value ?? "off";
  if (setting !== "off") return ["ok", `Pages that need scripts open in ${await findBrowser(setting)}.`];
  const next = await findBrowser("auto").then(
    () => "For pages that need scripts: counterfoil config set web.browser auto",
    (error: Error) => error.message,
  );
  return ["ok", `Off. ${next}`];
}
