import { type Document, hasScripts, lastIndexIn, textContent, withTag } from "../contract/dom.ts";
import { isField, type Unit } from "../contract/page.ts";
import { clipText, tidy } from "./text.ts";

const ASKS_FOR_SCRIPTS =
  /(?:enabl|requir|need|turn on|activ|aktiv).{0,40}javascript|javascript.{0,40}(?:abled|requir|activ|aktiv)/i;
/** Where frameworks draw their app. */
const MOUNT_IDS = ["root", "app", "__next", "__nuxt"];

export function titleOf(document: Document): string {
  const title = withTag(document, "title").find(({ namespace }) => namespace === document.root.namespace);
  return title ? clipText(tidy(textContent(title))) : "";
}

/** Whether a short page with scripts is an empty shell, asks for them, or has mostly controls that need them. */
export function seemsToNeedScripts(document: Document, units: readonly Unit[]): boolean {
  let text = 0;
  let live = 0;
  let dead = 0;
  let isAsked = false;
  for (const unit of units.slice(1)) {
    if (!unit.span) text += unit.name.length;
    if (text > 1500) return false;
    isAsked ||= ASKS_FOR_SCRIPTS.test(unit.name);
    if (unit.states.includes("inert")) dead++;
    else if (unit.role === "button" || unit.role === "link" || isField(unit)) live++;
  }
  isAsked ||= withTag(document, "noscript").some(
    (noscript) => noscript.parent?.tag === "body" && /javascript/i.test(textContent(noscript)),
  );
  const mount = MOUNT_IDS.map((id) => document.ids.get(id)).find(Boolean);
  const isShell =
    (text < 16 && live === 0) ||
    (mount !== undefined && lastIndexIn(mount) - mount.index < 3 && textContent(mount).trim().length < 16);
  return (isAsked || isShell || dead > live) && hasScripts(document);
}
