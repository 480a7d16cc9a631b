import { Checked, canonicalize } from "../kernel/canonical";
import { sha256Hex } from "../kernel/sha256";
import { lift, lower, lowerCase } from "./memory";

/** A `result<json, fault>`. */
export function lowerChecked(checked: Checked): usize {
  return checked.ok ? lowerCase(0, checked.value) : lowerCase(1, checked.fault);
}

export function canonical$canonicalize(text: usize, length: i32): usize {
  return lowerChecked(canonicalize(lift(text, length)));
}

export function canonical$sha256(bytes: usize, length: i32): usize {
  return lower(sha256Hex(lift(bytes, length)));
}
