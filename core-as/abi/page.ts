import { Bytes } from "../kernel/bytes";
import { align } from "../page/align";
import { Blocks } from "../page/blocks";
import { diff } from "../page/diff";
import { Outline } from "../page/outline";
import { select } from "../page/select";
import { defaultWeights, Weights } from "../page/weights";
import { lift, lower, returnArea } from "./memory";

/** A `request`, which has too many fields to be passed as parameters. Its weights follow it. */
@unmanaged
class Request {
  blocks: usize;
  blockCount: i32;
  words: usize;
  wordsLength: i32;
  goal: usize;
  goalLength: i32;
  title: usize;
  titleLength: i32;
  room: i32;
  ceiling: i32;
  outline: bool;
  advance: bool;
  padding: u16;
}

function liftIntegers(pointer: usize, length: i32): StaticArray<i32> {
  const integers = new StaticArray<i32>(length);
  memory.copy(changetype<usize>(integers), pointer, length << 2);
  return integers;
}

function storeList(field: i32, start: usize, length: i32): usize {
  store<usize>(returnArea + (field << 3), start);
  store<i32>(returnArea + (field << 3), length, 4);
  return returnArea;
}

export function page$align(
  beforeNodes: usize,
  beforeCount: i32,
  beforeTexts: usize,
  beforeLength: i32,
  afterNodes: usize,
  afterCount: i32,
  afterTexts: usize,
  afterLength: i32,
): usize {
  const matches = align(
    new Outline(beforeNodes, beforeCount, lift(beforeTexts, beforeLength)),
    new Outline(afterNodes, afterCount, lift(afterTexts, afterLength)),
  );
  return storeList(0, changetype<usize>(matches), matches.length);
}

export function page$diff(
  beforeIds: usize,
  beforeCount: i32,
  beforeContents: usize,
  beforeLength: i32,
  afterIds: usize,
  afterCount: i32,
  afterContents: usize,
  afterLength: i32,
): usize {
  const changes = diff(
    liftIntegers(beforeIds, beforeCount),
    lift(beforeContents, beforeLength),
    liftIntegers(afterIds, afterCount),
    lift(afterContents, afterLength),
  );
  storeList(0, changes.added.dataStart, changes.added.length);
  storeList(1, changes.updated.dataStart, changes.updated.length);
  storeList(2, changes.moved.dataStart, changes.moved.length);
  return storeList(3, changes.removed.dataStart, changes.removed.length);
}

export function page$defaultWeights(): usize {
  return changetype<usize>(defaultWeights());
}

export function page$select(pointer: usize): usize {
  const request = changetype<Request>(pointer);
  const choice = select(
    new Blocks(request.blocks, request.blockCount, lift(request.words, request.wordsLength)),
    lift(request.goal, request.goalLength),
    lift(request.title, request.titleLength),
    request.room,
    request.ceiling,
    request.outline,
    request.advance,
    changetype<Weights>(pointer + offsetof<Request>()),
  );
  store<bool>(returnArea + 8, choice.isWeak);
  return lower(new Bytes(null, changetype<usize>(choice.verdicts), choice.verdicts.length));
}
