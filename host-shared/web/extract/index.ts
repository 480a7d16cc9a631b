// From a snapshot to units.

import type { Page, Zone } from "../contract/page.ts";
import { type FrameSnapshot, handleOf, type Snapshot } from "../contract/snapshot.ts";
import { withEdits } from "./edits.ts";
import { UnitExtractor } from "./extractor.ts";
import { scriptsNotice, titleOf } from "./metadata.ts";
import { DocumentMetrics } from "./metrics.ts";
import { unitsOfText } from "./plain.ts";
import { finish } from "./shapes.ts";
import { clipText, SHORT_NAME, tidy } from "./text.ts";
import { UnitNode, unitsOf } from "./unit-node.ts";

/**
 * Reads a snapshot. The same one gives the same page on every host. If it has the very frames of the `earlier` page,
 * units keep their indexes, and unchanged ones stay the same objects.
 */
export function extractPage(snapshot: Snapshot, earlier?: Page): Page {
  if (earlier?.snapshot.frames === snapshot.frames) return withEdits(earlier, snapshot);
  const { url, status, frames, controls, needsScripts } = snapshot;
  const [top] = frames;
  const units = unitsOf(top ? readHtml(snapshot, top) : readFile(snapshot), controls);
  const notices = needsScripts ? [...snapshot.notices, scriptsNotice(needsScripts)] : snapshot.notices;
  return { url, status, units, notices, snapshot };
}

function readHtml(snapshot: Snapshot, top: FrameSnapshot): UnitNode {
  const byOwner = new Map(snapshot.frames.map((frame) => [frame.owner, frame]));

  function readFrame(frame: FrameSnapshot, zone: Zone): UnitNode[] {
    const reader = new UnitExtractor(new DocumentMetrics(snapshot, frame), zone, (owner, innerZone) => {
      const inner = byOwner.get(handleOf(frame, owner));
      return inner && readFrame(inner, innerZone);
    });
    return reader.contentOf(frame.document.root);
  }

  const { root } = top.document;
  const page = new UnitNode("page", titleOf(top.document), "content", { element: root, handle: handleOf(top, root) });
  page.children = refreshLink(snapshot).concat(readFrame(top, "content"));
  return finish(page, snapshot.controls);
}

/** Only a prompt refresh is followed, so the agent is offered where any would lead. */
function refreshLink({ refresh, url }: Snapshot): UnitNode[] {
  if (!refresh || refresh.url === url || !/^https?:/.test(refresh.url)) return [];
  const link = new UnitNode("link", clipText(refresh.url, SHORT_NAME), "main");
  link.kind = "refresh";
  link.destination = refresh.url;
  link.actions = ["follow"];
  return [link];
}

function readFile({ url, file }: Snapshot): UnitNode {
  const page = new UnitNode("page", clipText(tidy(file?.name ?? "")).toWellFormed(), "content");
  page.actions = ["download"];
  page.destination = url;
  page.kind = file?.type;
  if (file?.text !== undefined) page.children = unitsOfText(file.text, file.type, url);
  return page;
}
