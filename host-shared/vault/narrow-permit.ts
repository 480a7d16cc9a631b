import type { Permit } from "../base/values/records.ts";

const endOf = ({ expires = Number.POSITIVE_INFINITY }: Permit): number => expires;

/** Returns the permit to take in place of one that the log has lost: as strict as that was, and wider for nobody. */
export function narrowedPermit(lost: Permit, held: Permit[]): Permit | undefined {
  const inScope = held.filter(({ tool, agent }) => tool === lost.tool && agent === lost.agent);
  const outlasting = inScope.filter((each) => endOf(each) >= endOf(lost));
  if (lost.decision === "allow") {
    const isShortened = outlasting.some((each) => each.decision === "allow" && endOf(each) > endOf(lost));
    return isShortened && inScope.every(({ decision }) => decision === "allow") ? lost : undefined;
  }
  if (outlasting.length > 0 && inScope.every(({ decision }) => decision === "deny")) return undefined;
  // An `ask` would lift any deny that it is as specific as.
  const liftsDeny = held.some(
    ({ decision, tool = lost.tool, agent = lost.agent }) =>
      decision === "deny" && tool === lost.tool && agent === lost.agent,
  );
  return liftsDeny ? { ...lost, decision: "deny" } : lost;
}
