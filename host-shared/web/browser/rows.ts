// A browser's page as it is sealed: one row for each node, in reading order. These shapes are stored, so they may only
// gain optional members.

import { type Attribute, type Element, indexTree } from "../contract/dom.ts";
import type { ControlSnapshot, FrameSnapshot, Handle, NodeAction, Snapshot } from "../contract/snapshot.ts";

export type TextRow = [depth: number, text: string];
/** `attributes` alternates names and values. */
export type ElementRow = [
  depth: number,
  tag: string,
  handle: Handle,
  display: number,
  attributes: string[],
  details?: RowDetails,
];
export type Row = TextRow | ElementRow;

export type RowDetails = {
  /** Set on a frame's root, which follows its `iframe` as a child would. */
  frame?: { url: string; baseUrl: string };
  isSvg?: true;
  control?: ControlSnapshot;
  scripted?: readonly NodeAction[];
};

export type PageFacts = Pick<Snapshot, "url" | "status" | "notices" | "isAnswer" | "modal">;

/** Rows as they differ from the page before: a new row, or a run of the old ones. */
export type RowChange = Row | { from: number; count: number };

const HTML = "http://www.w3.org/1999/xhtml";
const SVG = "http://www.w3.org/2000/svg";

export const isTextRow = (row: Row): row is TextRow => row.length === 2;

/** Both lists hold each row as JSON. `applyChanges` undoes it. */
export function changesBetween(before: readonly string[], after: readonly string[]): RowChange[] {
  const places = new Map(before.map((row, at) => [row, at]));
  const changes: RowChange[] = [];
  let run: { from: number; count: number } | undefined;
  for (const row of after) {
    if (run && before[run.from + run.count] === row) {
      run.count++;
      continue;
    }
    const from = places.get(row);
    const parsed: Row = JSON.parse(row);
    // The same words turn up in many places, so only an element starts a run.
    run = from === undefined || isTextRow(parsed) ? undefined : { from, count: 1 };
    changes.push(run ?? parsed);
  }
  return changes;
}

export const applyChanges = (before: readonly Row[], changes: readonly RowChange[]): Row[] =>
  changes.flatMap((change) => ("from" in change ? before.slice(change.from, change.from + change.count) : [change]));

type FrameDraft = { root: Element; url: string; baseUrl: string; owner?: Handle; rows: ElementRow[] };

export function snapshotOf(facts: PageFacts, rows: readonly Row[]): Snapshot {
  const controls = new Map<Handle, ControlSnapshot>();
  const scripted = new Map<Handle, readonly NodeAction[]>();
  const drafts: FrameDraft[] = [];
  const path: { element: Element; handle: Handle; frame: FrameDraft }[] = [];
  for (const row of rows) {
    const above = path[row[0] - 1];
    if (isTextRow(row)) {
      above?.element.children.push({ tag: "#text", text: row[1], parent: above.element });
      continue;
    }
    const [depth, tag, handle, , attributes, details = {}] = row;
    const parent = details.frame ? null : (above?.element ?? null);
    const namespace = details.isSvg ? SVG : HTML;
    const attrs = pairsOf(attributes);
    const element: Element = { tag, namespace, attrs, children: [], parent, index: 0, parserForm: null };
    const frame = details.frame ? { ...details.frame, root: element, owner: above?.handle, rows: [] } : above?.frame;
    if (!frame) throw new Error("A sealed row lies in no frame.");
    if (details.frame) drafts.push(frame);
    (frame as FrameDraft).rows.push(row);
    parent?.children.push(element);
    path[depth] = { element, handle, frame };
    if (details.control) controls.set(handle, details.control);
    if (details.scripted) scripted.set(handle, details.scripted);
  }
  return { ...facts, runsScripts: true, frames: drafts.map(frameOf), controls, scripted };
}

function pairsOf(attributes: string[]): Attribute[] {
  const pairs: Attribute[] = [];
  for (let at = 0; at < attributes.length; at += 2) {
    pairs.push({ name: attributes[at] as string, value: attributes[at + 1] as string });
  }
  return pairs;
}

const frameOf = ({ root, url, baseUrl, owner, rows }: FrameDraft): FrameSnapshot => ({
  document: { root, ...indexTree(root, () => {}), url, baseUrl, encoding: "utf-8" },
  handles: Uint32Array.from(rows, (row) => row[2]),
  display: Uint8Array.from(rows, (row) => row[3]),
  owner,
});
