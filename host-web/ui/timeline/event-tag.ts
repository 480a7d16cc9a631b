import type { EventKind } from "../../../host-shared/proof/audit/event.ts";
import { h } from "../dom.ts";

const TONES: Partial<Record<EventKind, string>> = {
  refused: "bad",
  failed: "bad",
  rejected: "bad",
  asked: "warn",
  sent: "accent",
  approved: "good",
};

/** A row has room for one of its step's events, and shows the first of the highest rank. */
export const rankOf = (kind: EventKind): number => (kind in TONES ? 2 : kind === "got back" ? 0 : 1);

export const eventTag = (kind: EventKind): HTMLElement => h("span", { class: `tag ${TONES[kind] ?? ""}` }, kind);
