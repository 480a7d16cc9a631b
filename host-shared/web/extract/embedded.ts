// Images, frames and players: what a page holds but does not spell out.

import { attribute, childWithTag, countAttribute, type Element, hasAttribute } from "../contract/dom.ts";
import type { Zone } from "../contract/page.ts";
import type { Flow } from "./flow.ts";
import { linkDraft } from "./links.ts";
import { isPresentational } from "./markup.ts";
import { clipText, tidy } from "./text.ts";
import type { UnitNode } from "./unit-node.ts";

/** Reads the frame that an element shows, if the snapshot has it. */
export type FrameReader = (owner: Element, zone: Zone) => UnitNode[] | undefined;

/** False if the image has nothing to say. */
export function readImage(flow: Flow, image: Element, role: string): boolean {
  const isDecorative = isPresentational(role) || (attribute(image, "alt") === "" && !hasAttribute(image, "aria-label"));
  const name = isDecorative || flow.isSpoken ? "" : tidy(flow.survey.names.nameOf(image));
  if (name === "") return false;
  // An image in a heading, or an emoji drawn as one, is a word of its sentence.
  if (flow.isInHeading) flow.line.addText(` ${name} `);
  else if (flow.line.isSentence && name.length <= 2) flow.line.addText(name);
  else if (flow.line.isEmpty) flow.add(flow.draft("image", name, image));
  else flow.line.addAside(flow.draft("image", name, image));
  return true;
}

export function readFrame(flow: Flow, frame: Element, contentOf: FrameReader): void {
  const name = flow.nameOf(frame) || clipText(tidy(attribute(frame, "name") ?? ""));
  const content = contentOf(frame, flow.zone);
  const isTracker = ["width", "height"].some((side) => (countAttribute(frame, side) ?? 2) < 2);
  if (content) {
    const region = flow.draft("region", name, frame);
    region.kind = "frame";
    region.children = content;
    flow.add(region);
  } else if (!isTracker) offer(flow, frame, name, "frame");
}

/** A player's fallback content is not shown, but its file can be fetched. */
export function readPlayer(flow: Flow, player: Element): void {
  const holder = hasAttribute(player, "src") ? player : childWithTag(player, "source");
  if (holder) offer(flow, holder, flow.nameOf(player), player.tag);
}

function offer(flow: Flow, element: Element, name: string, kind: string): void {
  const link = linkDraft(flow, element, name, attribute(element, "src") || undefined);
  link.kind = kind;
  if (link.destination?.startsWith("http")) flow.add(link);
}
