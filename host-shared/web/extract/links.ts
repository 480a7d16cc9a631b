import { attribute, type Element, hasAttribute, lastIndexIn } from "../contract/dom.ts";
import type { UnitAction } from "../contract/page.ts";
import { resolveHref } from "../contract/resolve-url.ts";
import type { Flow } from "./flow.ts";
import { nameByIcon } from "./icons.ts";
import { ariaStates, headingLevel } from "./markup.ts";
import { Contains } from "./metrics.ts";
import { cardOf } from "./shapes.ts";
import { clipText, MAX_TEXT, tidy } from "./text.ts";
import type { UnitNode } from "./unit-node.ts";

const FOLLOWING: readonly UnitAction[] = ["follow", "download"];

/** A link's unit. One that only a script could follow is `inert`, unless that script runs. */
export function linkDraft(flow: Flow, element: Element, name: string, href: string | undefined): UnitNode {
  const link = flow.draft("link", name, element);
  const url = href === undefined ? undefined : resolveHref(href, flow.survey.document);
  const states = ariaStates(element);
  const scripted = flow.survey.scriptedActionsOf(element);
  if (url === undefined || url.startsWith("javascript:")) {
    if (scripted) link.actions = scripted;
    else states.push("inert");
  } else {
    link.destination = url;
    link.actions = FOLLOWING;
    if (!scripted && href === "#" && hasAttribute(element, "onclick")) states.push("inert");
  }
  if (flow.survey.visibility.isUnseen(element)) states.push("invisible");
  if (states.length > 0) link.states = states;
  return link;
}

export function readLink(flow: Flow, element: Element, contentOf: (element: Element) => UnitNode[]): void {
  const { survey, line } = flow;
  const spaced = survey.names.spacedNameOf(element);
  const link = linkDraft(flow, element, tidy(spaced), attribute(element, "href"));
  const isWordy = survey.names.wasCut || link.name.length > MAX_TEXT || survey.textIn(element) > MAX_TEXT;
  if (isWordy || survey.holds(element, Contains.field | Contains.button)) {
    link.name = clipText(link.name);
    flow.addAll(cardOf(link, contentOf(element), survey.names.isLabelled(element)));
    return;
  }
  if (link.name === "" && survey.snapshot.runsScripts && (!link.destination || attribute(element, "href") === "#")) {
    link.name = nameByIcon(element, survey.document);
    flow.add(link);
    return;
  }
  link.description = survey.names.unsaidWords(element, link.name);
  if (link.name === "" || flow.isSpoken || survey.visibility.isUnseen(element)) line.addAside(link);
  else if (survey.holds(element, Contains.heading | Contains.structure)) flow.add(headingAround(flow, link, element));
  else {
    line.addText(spaced.slice(0, spaced.length - spaced.trimStart().length));
    line.addLink(link);
    line.addText(spaced.slice(spaced.trimEnd().length));
  }
}

/** A link around nothing but a heading reads as a heading that is one link. */
function headingAround(flow: Flow, link: UnitNode, element: Element): UnitNode {
  const { survey } = flow;
  const inner = survey.document.elements.slice(element.index, lastIndexIn(element) + 1).find(headingLevel);
  if (!inner || survey.textIn(inner) !== survey.textIn(element)) return link;
  const heading = flow.draft("heading", link.name, inner);
  heading.level = headingLevel(inner);
  return heading.linkedBy(link);
}
