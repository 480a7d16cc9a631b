// Expiries are stored in steady time: the clock's reading plus all that the clock has been set back. So setting it back
// neither revives what has expired nor prolongs what has not.

import { Checked } from "../canonical";
import { invalidInput } from "../fault";
import { Json, NULL, object } from "../json";
import { Run } from "../run";
import { Transaction } from "../transaction";

const SETBACK = Json.text("setback");
// About 9,500 years, which keeps any steady time within the safe integers.
const MAX_SETBACK: i64 = 300_000_000_000_000;
const MAX_SAFE_INTEGER: i64 = 9_007_199_254_740_991;

/** Returns the ms by which the clock has been set back in all. */
export function totalSetback(view: Transaction): i64 {
  return view.record("clock", SETBACK).asInteger(0);
}

/** Rules 1 knew no setback, and their witnesses do not hold its record. */
export function setbackOf(run: Run): i64 {
  return run.rules < 2 ? 0 : totalSetback(run.view);
}

export function steadyTime(run: Run): i64 {
  return run.time + setbackOf(run);
}

export function steadyExpiry(run: Run, expires: Json): Json {
  return expires.exists ? Json.integer(min(expires.asInteger() + setbackOf(run), MAX_SAFE_INTEGER)) : expires;
}

/** Returns an allowance as it is stored, with its expiry in steady time. */
export function withSteadyExpiry(run: Run, allowance: Json): Json {
  const expires = allowance.get("expires");
  if (!expires.exists) return allowance;
  return object()
    .copy("agent", allowance)
    .set("expires", steadyExpiry(run, expires))
    .copy("origin", allowance)
    .copy("path", allowance)
    .copy("submit", allowance)
    .build();
}

/** Takes `{back}`: the ms by which the clock is behind the latest time that the vault has seen. */
export function setClock(run: Run): Checked {
  const back = run.payload.get("back").asInteger(-1);
  if (back < 0) return Checked.failed(invalidInput("back", "must be whole milliseconds, 0 or more"));
  run.view.setRecord("clock", SETBACK, Json.integer(min(totalSetback(run.view) + back, MAX_SETBACK)));
  return new Checked(NULL);
}
