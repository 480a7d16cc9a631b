// The canonical ABI's memory rules. Parameters and results are ordinary collected objects: nothing is collected during
// a call, and whatever the call did not keep goes after it, so no export frees anything by hand.

import { Bytes } from "../kernel/bytes";

/** Where results that do not fit one core value are laid out. */
export const returnArea: usize = memory.data(64, 8);

// A collection costs as much as the objects that are kept, so it waits for garbage, which follows the bytes passed.
const COLLECT_AFTER_BYTES: usize = 8 << 10;
const BYTES_PER_CALL = 512;
let passedBytes: usize = 0;

/** The host allocates parameters here. */
export function cabi_realloc(old: usize, oldSize: usize, _align: usize, size: usize): usize {
  passedBytes += size;
  const fresh = __new(size, idof<ArrayBuffer>());
  if (old) memory.copy(fresh, old, min(oldSize, size));
  return fresh;
}

/** Every export's post-return function. */
export function cabi_post(_returned: usize): void {
  passedBytes += BYTES_PER_CALL;
  if (passedBytes < COLLECT_AFTER_BYTES) return;
  passedBytes = 0;
  __collect();
}

/** A `list<u8>` or `string` parameter. An empty one may not have been allocated. */
export function lift(pointer: usize, length: i32): Bytes {
  return new Bytes(length > 0 ? changetype<ArrayBuffer>(pointer) : null, pointer, length);
}

/** A `list<u8>` or `string` result. */
export function lower(bytes: Bytes): usize {
  storeBytes(returnArea, bytes);
  return returnArea;
}

/** A `result`, `option` or `variant` whose cases hold bytes or nothing. */
export function lowerCase(index: u8, bytes: Bytes): usize {
  store<u8>(returnArea, index);
  storeBytes(returnArea + 4, bytes);
  return returnArea;
}

function storeBytes(at: usize, bytes: Bytes): void {
  passedBytes += bytes.length;
  store<usize>(at, bytes.start);
  store<i32>(at, bytes.length, 4);
}
