import type { EventKind } from "../../host-shared/audit/event.ts";
import { h } from "./dom.ts";

const TONES: Partial<Record<EventKind, string>> = {
  refused: "bad",
  failed: "bad",
  rejected: "bad",
  asked: "warn",
  sent: "accent",
  approved: "good",
};

/** Whether a reader who skims should be shown this kind of event before the others of its step. */
export const standsOut = (kind: EventKind): boolean => kind in TONES;

export const eventTag = (kind: EventKind): HTMLElement => h("span", { class: `tag ${TONES[kind] ?? ""}` }, kind);
