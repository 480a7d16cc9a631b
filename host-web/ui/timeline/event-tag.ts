import type { AuditEvent, EventKind } from "../../../host-shared/proof/audit/event.ts";
import { h } from "../dom.ts";

const TONES = new Map<EventKind, string>([
  ["rejected", "bad"],
  ["asked", "warn"],
  ["waited", "warn"],
  ["sent", "accent"],
  ["approved", "good"],
]);

/** A row has room for one of its step's events, and shows the first of the highest rank. */
export function rankOf({ kind, failed }: AuditEvent): number {
  if (kind === "failed" || kind === "refused") return 4;
  return failed ? 3 : TONES.has(kind) ? 2 : kind === "got back" ? 0 : 1;
}

export const tag = (words: string | number, tone = ""): HTMLElement => h("span", { class: `tag ${tone}` }, words);

export const eventTag = ({ kind, failed }: AuditEvent): HTMLElement => tag(kind, failed ? "bad" : TONES.get(kind));
