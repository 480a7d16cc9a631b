// A page goes on changing between commands. A target must still be what the caller saw, or its twin after a redraw.

import { type Element, textContent } from "../../../../../host-shared/web/contract/dom.ts";
import type { Command } from "../../../../../host-shared/web/contract/engine.ts";
import { rowKeysOf } from "../../../../../host-shared/web/contract/row-keys.ts";
import { elementOf, type Handle, handleOf, type Snapshot } from "../../../../../host-shared/web/contract/snapshot.ts";
import { HAS_CHANGED } from "../window/watcher.ts";
import type { Stage } from "./stage.ts";

const TELLING = new Set(["id", "name", "href", "type", "role", "aria-label"]);

const lookOf = (element: Element): string =>
  JSON.stringify([element.tag, element.attrs.filter(({ name }) => TELLING.has(name)), textContent(element).trim()]);

export async function retarget(command: Command, { hands, camera }: Stage): Promise<Command> {
  if (!("target" in command) || command.target === undefined || command.do === "scroll") return command;
  const { target } = command;
  const called = await hands.callAt<boolean>(hands.placeOf(target), HAS_CHANGED, []);
  if (called?.result.value === false) return command;
  const before = camera.tree;
  await camera.capture(hands.window);
  const found = sameAs(target, before, camera.tree);
  if (found === undefined) throw hands.gone(target);
  return { ...command, target: found };
}

function sameAs(target: Handle, before: Snapshot, now: Snapshot): Handle | undefined {
  const seen = elementOf(before, target);
  if (!seen) return undefined;
  const alikeIn = ({ frames }: Snapshot): Handle[] =>
    frames.flatMap((frame) =>
      (frame.document.tags.get(seen.tag) ?? [])
        .filter((each) => lookOf(each) === look)
        .map((each) => handleOf(frame, each)),
    );
  const [look, row, keyOf] = [lookOf(seen), rowKeysOf(before)(target), rowKeysOf(now)];
  const alike = alikeIn(now);
  const isAlone = alikeIn(before).length === 1 && alike.length <= 1 && !isInRow(seen);
  if (isAlone) return elementOf(now, target) ? target : alike[0];
  const twins = alike.filter((handle) => keyOf(handle) === row);
  return twins.includes(target) ? target : twins.length === 1 ? twins[0] : undefined;
}

const isInRow = ({ tag, parent }: Element): boolean =>
  tag === "li" || tag === "tr" || (parent !== null && isInRow(parent));
