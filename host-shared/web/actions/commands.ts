// From a planned action to what its tab is asked.

import { invalidInput } from "../../base/errors/failure.ts";
import { type Command, DIRECTIONS, type Spot } from "../contract/engine.ts";
import { needsScripts } from "../contract/needs-scripts.ts";
import type { Unit } from "../contract/page.ts";
import { keyNamed } from "./keys.ts";
import { nameWordsOf } from "./names.ts";
import { isLink, type Planned } from "./plan.ts";

/** Returns what to ask of the tab. Throws the action's problem, if it has one. */
export function commandFor({ action, unit, onto, credential, url, problem }: Planned): Command {
  if (problem) throw problem;
  const { do: verb, value = "", secret, old = "", options = [], file } = action;
  if (url !== undefined) return { do: "navigate", url, file };
  if (verb === "expect") return { do: "wait", text: action.text };
  if (verb === "dialog") return { do: verb, accept: action.accept ?? false, value: action.value };
  if (verb === "scroll") {
    return { do: verb, target: unit?.handle, direction: DIRECTIONS.find((each) => each === action.to) ?? "down" };
  }
  if (verb === "press") {
    const key = keyNamed(action.key ?? "");
    if (!key) throw invalidInput("key", "must name one key, such as Enter, ArrowDown or Control+a. To type, use fill");
    if (!unit || !isLink(unit) || key !== "Enter") return { do: verb, target: unit?.handle, key };
  }
  if (!unit && verb === "download") return { do: "save", file };
  if (!unit) return { do: verb === "back" ? "back" : "reload" };
  if (verb === "hover") return { do: verb, ...spotOf(unit, action.name) };
  if (onto) return { do: "drag", ...spotOf(unit, action.name), to: spotOf(onto, action.to) };
  if (verb === "click" && (!isLink(unit) || (action.count ?? 1) > 1)) {
    return { do: verb, ...spotOf(unit, action.name), count: action.count };
  }
  if (unit.role === "page") return { do: "save", file };
  const { handle: target, destination = "" } = unit;
  if (isLink(unit) || target === undefined) return { do: "follow", target, url: destination, file };
  if (secret !== undefined) return { do: "fillSecret", target, secret, kind: credential };
  if (verb === "fill") return { do: verb, target, value };
  if (verb === "replace") return { do: verb, target, old, new: action.new ?? "" };
  if (verb === "check" || verb === "uncheck") return { do: "check", target, isChecked: verb === "check" };
  if (verb === "select") return { do: verb, target, options };
  if (verb === "upload") return { do: verb, target, file: file ?? "" };
  return { do: "click", target, file };
}

/** Plain text shares its element with its neighbours, so the tab is told which words to point at. */
function spotOf({ handle, name, actions }: Unit, named?: string): Spot {
  if (handle === undefined) throw needsScripts("Pointing at text");
  if (actions.length > 0) return { target: handle };
  return { target: handle, text: named && nameWordsOf(name).includes(nameWordsOf(named)) ? named : name };
}
