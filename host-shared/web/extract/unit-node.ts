import type { Element } from "../contract/dom.ts";
import { isControl } from "../contract/dom.ts";
import { isField, type Role, type Unit, type UnitAction, type UnitState, type Zone } from "../contract/page.ts";
import type { Handle, Snapshot } from "../contract/snapshot.ts";

export const NONE: readonly never[] = Object.freeze([]);

/** The element behind a unit. Only the handle outlasts the reading. */
export type Source = { element: Element; handle: Handle };

/** A unit while its page is being read: a tree node, which can still be renamed, merged or dropped. */
export class UnitNode {
  role: Role;
  name: string;
  zone: Zone;
  source: Source | undefined;
  children: readonly UnitNode[] = NONE;
  states: readonly UnitState[] = NONE;
  actions: readonly UnitAction[] = NONE;
  description: string | undefined;
  value: string | undefined;
  level: number | undefined;
  ordinal: number | undefined;
  kind: string | undefined;
  isJoined = false;
  destination: string | undefined;
  span: [start: number, end: number] | undefined;
  identity: string | undefined;
  column: number | undefined;
  headers: readonly UnitNode[] | undefined;
  /** Its place in the page's units, once it has one. */
  index = -1;

  constructor(role: Role, name: string, zone: Zone, source?: Source) {
    this.role = role;
    this.name = name;
    this.zone = zone;
    this.source = source;
  }

  /** Takes its content as children, except for opening text, which becomes its own. */
  absorb(content: readonly UnitNode[]): this {
    const first = content[0];
    const opensWithText = first?.role === "text" && first.kind === undefined;
    if (opensWithText) this.name = first.name;
    if (!opensWithText) this.children = content;
    else this.children = content.length === 1 ? first.children : first.children.concat(content.slice(1));
    return this;
  }

  /** Makes all of its text one link. */
  linkedBy(link: UnitNode): this {
    this.name = link.name;
    this.children = [link];
    link.span = [0, link.name.length];
    return this;
  }
}

/** Numbers a tree of drafts in reading order, and turns their relationships into indexes. */
export function unitsOf(page: UnitNode, controls: Snapshot["controls"]): Unit[] {
  const drafts: UnitNode[] = [];
  const parents: number[] = [];
  const formParts = new Map<Handle | undefined, number>();
  const number = (draft: UnitNode, parent: number): void => {
    draft.index = drafts.push(draft) - 1;
    parents.push(parent);
    if (draft.source && (draft.role === "form" || draft.role === "button")) {
      formParts.set(draft.source.handle, draft.index);
    }
    for (const child of draft.children) number(child, draft.index);
  };
  number(page, -1);

  return drafts.map((draft, index) => {
    const { role, name, zone, states, actions, source } = draft;
    const unit: Unit = { role, name, parent: parents[index] as number, zone, states, actions, handle: source?.handle };
    if (draft.kind !== undefined) unit.kind = draft.kind;
    if (draft.isJoined) unit.isJoined = true;
    if (draft.destination !== undefined) unit.destination = draft.destination;
    if (draft.span !== undefined) unit.span = draft.span;
    if (draft.column !== undefined) unit.column = draft.column;
    if (draft.headers?.length) unit.headers = draft.headers.map((header) => header.index);
    if (draft.level !== undefined) unit.level = draft.level;
    if (draft.ordinal !== undefined) unit.ordinal = draft.ordinal;
    if (draft.value !== undefined) unit.value = draft.value;
    if (draft.description !== undefined) unit.description = draft.description;
    if (draft.identity !== undefined) unit.identity = draft.identity;
    if (source && role === "form") unit.submitter = formParts.get(controls.get(source.handle)?.submitter);
    if (source && (role === "button" || isField(draft)) && isControl(source.element)) {
      unit.form = formParts.get(controls.get(source.handle)?.form);
    }
    return unit;
  });
}
