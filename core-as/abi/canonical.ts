import { Checked, canonicalize } from "../kernel/canonical";
import { Json } from "../kernel/json";
import { lift, lower, lowerCase } from "./memory";

/** A `result<json, fault>`. */
export function lowerChecked(checked: Checked): usize {
  return checked.ok ? lowerCase(0, checked.value) : lowerCase(1, checked.fault);
}

export function canonical$canonicalize(text: usize, length: i32): usize {
  return lowerChecked(canonicalize(lift(text, length)));
}

export function canonical$sha256(bytes: usize, length: i32): usize {
  return lower(Json.view(lift(bytes, length)).hash().content());
}
