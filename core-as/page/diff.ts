import { Bytes } from "../kernel/bytes";
import { ABSENT, filled, Table } from "./table";
import { hashesOf } from "./texts";

export class Changes {
  added: i32[] = [];
  updated: i32[] = [];
  moved: i32[] = [];
  removed: i32[] = [];
}

export function diff(
  beforeIds: StaticArray<i32>,
  beforeContents: Bytes,
  afterIds: StaticArray<i32>,
  afterContents: Bytes,
): Changes {
  const before = hashesOf(beforeContents, beforeIds.length);
  const after = hashesOf(afterContents, afterIds.length);
  const places = new Table(beforeIds.length);
  for (let i = 0; i < beforeIds.length; i++) places.set(beforeIds[i], i);

  const changes = new Changes();
  const origins = new StaticArray<i32>(afterIds.length);
  const survives = new StaticArray<bool>(beforeIds.length);
  for (let i = 0; i < afterIds.length; i++) {
    const origin = places.get(afterIds[i]);
    origins[i] = origin;
    if (origin === ABSENT) {
      changes.added.push(i);
      continue;
    }
    survives[origin] = true;
    if (before[origin] !== after[i]) changes.updated.push(i);
  }
  for (let i = 0; i < beforeIds.length; i++) if (!survives[i]) changes.removed.push(i);

  const stays = longestRise(origins);
  for (let i = 0; i < afterIds.length; i++) if (origins[i] !== ABSENT && !stays[i]) changes.moved.push(i);
  return changes;
}

/** Marks a longest increasing subsequence, by patience sorting. */
function longestRise(values: StaticArray<i32>): StaticArray<bool> {
  const tails = new StaticArray<i32>(values.length);
  const previous = filled(values.length, -1);
  let length = 0;
  for (let i = 0; i < values.length; i++) {
    if (values[i] === ABSENT) continue;
    let low = length > 0 && values[tails[length - 1]] < values[i] ? length : 0;
    for (let high = length; low < high; ) {
      const middle = (low + high) >> 1;
      if (values[tails[middle]] < values[i]) low = middle + 1;
      else high = middle;
    }
    if (low > 0) previous[i] = tails[low - 1];
    tails[low] = i;
    if (low === length) length++;
  }
  const marked = new StaticArray<bool>(values.length);
  for (let i = length > 0 ? tails[length - 1] : -1; i >= 0; i = previous[i]) marked[i] = true;
  return marked;
}
