import type { Allowance } from "../../base/values/records.ts";
import type { Pipeline } from "./pipeline.ts";

/** The origins that are allowed by name, with expiries as the host's clock will read them. */
export function allowances({ kernel, time }: Pick<Pipeline, "kernel" | "time">): Allowance[] {
  return kernel.state.allowances().map((allowance) => time.withClockExpiry(allowance));
}
