// Names for a page's fields that outlast it: for `back`, and for a move to another engine.

import { attribute } from "./dom.ts";
import { elementOf, type Handle, type Snapshot } from "./snapshot.ts";

/** Returns a page's controls by what another load of it will share: tag, name, fixed value, and place among the like. */
export function fieldsOf(snapshot: Snapshot): Map<string, Handle> {
  const fields = new Map<string, Handle>();
  const counts = new Map<string, number>();
  for (const [handle, { type }] of snapshot.controls) {
    const element = elementOf(snapshot, handle);
    if (!element || type === "hidden") continue;
    const name = attribute(element, "name") ?? attribute(element, "id");
    const kind = JSON.stringify([element.tag, name, /^(?:checkbox|radio)$/.test(type) && attribute(element, "value")]);
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    fields.set(`${kind}${counts.get(kind)}`, handle);
  }
  return fields;
}
