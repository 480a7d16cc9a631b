// Text that has a box but that no eye sees. There is no layout here, so only what the styles settle by themselves counts.

import { type Document, type Element, lastIndexIn } from "../../contract/dom.ts";
import type { Cascade, Matches } from "./cascade.ts";
import { amountOf } from "./conditions.ts";

/** A declaration that can put text out of sight. Few elements have one, and only they get a closer look. */
const SUSPECT =
  /(?:^|[;\s/])(?:opacity\s*:\s*(?:0(?!\.0?[1-9])|\.00|var)|(?:font(?:-size)?|(?:max-)?(?:width|height)|scale)\s*:\s*(?:0(?![.\d])|1px|0?\.0)|(?:left|top|right|text-indent|margin-left|margin-top|inset-inline-start)\s*:\s*(?:-\d{3}|\d{4}|-\d\dr?em)|clip(?:-path)?\s*:\s*(?:rect|inset|circle)|transform\s*:[^;]*(?:scale[xy]?\(0[,)]|-\d{4}))/i;
const GEOMETRY =
  /opacity|font(?:-size)?\s*:|width|height|left|top|right|bottom|inset|text-indent|clip|transform|scale|overflow|position|padding|flex|animation/i;
/** Further out than this, in pixels, a box is off any screen. */
const FAR = 900;

/** `box`: nothing in it is seen. `text`: its text is not, but a descendant may undo that. `sized`: it undoes that. */
export type Sight = "box" | "text" | "sized" | undefined;

const isTiny = (value: string | undefined): boolean => value !== undefined && amountOf(value) <= 1;
const isFarBack = (value: string | undefined): boolean => value !== undefined && amountOf(value) <= -FAR;
const isSet = (value: string | undefined): boolean =>
  value !== undefined && !/^(?:0[a-z%]*|none|auto|initial|unset)$/.test(value);
/** A rule that only might apply, as on hover, can bring text into sight but never take it out. */
const shows = (value: string): boolean => !/^(?:0(?!\.)|1px|-\d{3}|rect|inset|hidden|absolute|fixed)/.test(value);

export class UnseenText {
  readonly #matches?: Matches;
  readonly #suspects: Uint8Array;

  constructor({ elements }: Document, cascade: Cascade) {
    this.#suspects = new Uint8Array(elements.length);
    const suspected = cascade.match(SUSPECT);
    let hasSuspects = false;
    for (const element of suspected.elements()) {
      // An empty box hides no text, but for a control's.
      if (element.children.length === 0 && element.tag !== "input" && element.tag !== "img") continue;
      const isInherited =
        isTiny(suspected.value(element, "font-size")?.split(/[ /]/)[0]) ||
        isFarBack(suspected.value(element, "text-indent"));
      this.#suspects.fill(1, element.index, (isInherited ? lastIndexIn(element) : element.index) + 1);
      hasSuspects = true;
    }
    if (hasSuspects) this.#matches = cascade.match(GEOMETRY, this.#suspects);
  }

  sightOf(element: Element, isBlock: boolean): Sight {
    const matches = this.#matches;
    if (!matches || this.#suspects[element.index] === 0 || !matches.has(element)) return undefined;
    const get = (property: string): string | undefined => matches.value(element, property, "self", shows);
    const position = get("position") ?? "static";
    const isOutOfFlow = position === "absolute" || position === "fixed";
    const isFaded =
      amountOf(get("opacity") ?? "1") < 0.01 ||
      /scale[xy]?\(0[,)]/.test(get("transform") ?? "") ||
      get("scale") === "0";
    // An animation brings it in without a script.
    if (isFaded && !isSet(get("animation"))) return "box";
    if (isOffScreen(get, position !== "static") || isClipped(get, isOutOfFlow)) return "box";
    if ((isBlock || isOutOfFlow) && isCollapsed(get)) return "box";

    const [size, indent] = [get("font-size")?.split(/[ /]/)[0], get("text-indent")];
    const isRelative = size === undefined || /^(?:[\d.]+(?:em|%|ex|ch)|inherit|unset|smaller|larger)$/.test(size);
    const isZero =
      size !== undefined && (amountOf(size) === 0 || (!isRelative && !/^[1-9]00$/.test(size) && isTiny(size)));
    if (isZero || (isFarBack(indent) && (isBlock || isOutOfFlow))) return "text";
    return !isRelative || indent !== undefined ? "sized" : undefined;
  }
}

type Style = (property: string) => string | undefined;

function isOffScreen(get: Style, isPositioned: boolean): boolean {
  // Pulling both sides out is a way to centre a box.
  const isPulled = (side: string, opposite: string): boolean => isFarBack(get(side)) && !isFarBack(get(opposite));
  if (isPulled("margin-left", "margin-right") && amountOf(get("margin-left") ?? "") < -5000) return true;
  if (/translate[xy]?\(-\d{4,}px/.test(get("transform") ?? "")) return true;
  const isPushed = ["left", "right"].some((side) => amountOf(get(side) ?? "") > 5000);
  return isPositioned && (isPulled("left", "right") || isPulled("top", "bottom") || isPushed);
}

function isClipped(get: Style, isOutOfFlow: boolean): boolean {
  if (/^(?:inset\((?:[5-9]\d|100)%\)|circle\(0[a-z%]*[ )])/.test(get("clip-path") ?? "")) return true;
  const sides =
    /^rect\((.*)\)$/
      .exec(get("clip") ?? "")?.[1]
      ?.trim()
      .split(/[\s,]+/)
      .map(amountOf) ?? [];
  const [top = Number.NaN, right = Number.NaN, bottom = Number.NaN, left = Number.NaN] = sides;
  return isOutOfFlow && (bottom - top <= 1 || right - left <= 1);
}

/** A size of zero is also how a box is left to grow by `flex`, a minimum or its padding. */
function isCollapsed(get: Style): boolean {
  const clips = (axis: string): boolean =>
    /hidden|clip|auto|scroll/.test(get(`overflow-${axis}`) ?? get("overflow") ?? "");
  const grows = /^[1-9a]/.test(get("flex-grow") ?? get("flex") ?? "");
  const isShut = (size: string): boolean =>
    (isTiny(get(`max-${size}`)) || (isTiny(get(size)) && !grows)) && !isSet(get(`min-${size}`));
  const isPadded = ["padding-top", "padding-bottom", "padding"].some((side) =>
    /%|var|calc|^\d{3}/.test(get(side) ?? ""),
  );
  return (isShut("height") && clips("y") && !isPadded) || (isShut("width") && clips("x"));
}
