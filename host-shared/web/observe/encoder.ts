// What an encoder is given. It knows nothing of ranking, and ranking knows of it only what blocks cost.

import type { Unit } from "../contract/page.ts";
import type { ActionReport, Observation } from "./contract.ts";
import type { Block, Structure } from "./layout.ts";

/** The units to encode, and how. */
export type UnitView = {
  units: readonly Unit[];
  structure: Structure;
  /** Whether to say where links lead and which actions apply. */
  isDetailed: boolean;
  /** Set in a diff, for the units that changed. */
  marks?: ReadonlyMap<number, DiffMark>;
};

/** An alert or invalid control that outlasts a request is `kept`: it says that the request did not work. */
export type DiffMark = { change: "added" | "updated" | "kept"; isAbridged?: boolean };
export type RefOf = (index: number) => string;

/** A unit that is spoken of but not shown. `isImplied` when its parent is spoken of too. */
export type Mention = { ref: string | undefined; words: string; isImplied: boolean };
/** Units that now stand together, directly after another that the agent knows. */
export type Placement = { after: number; units: number[] };

export type ResetReason = "navigation" | "expired" | "rewritten";

/** All of a reply but its units. */
export type Frame = {
  state: string;
  /** Named unless it is the static one. */
  engine?: string;
  since?: string;
  reset?: ResetReason;
  /** Absent after an edit, and from later parts of a reading. */
  status?: number;
  /** How many places hold the text that was to be found. */
  found?: number;
  /** Nothing on the page matches much of the goal, so the reply has the outline too. */
  isWeak?: boolean;
  /** Absent from those and from most diffs. */
  page?: { title: string; url: string; notices: readonly string[]; estimator: string };
  report: readonly (ActionReport & { count?: number })[];
  removed: readonly Mention[];
  placements: readonly Placement[];
  cursor?: string;
  /** How many units were left out, and why. */
  overBudget: number;
  irrelevant: number;
  /** What may never be dropped did not fit. */
  isExceeded: boolean;
};

export interface Encoder {
  /** A block of up to this many tokens is divided only if it could not be shown whole. */
  readonly grain: number;
  /** Whether it says which options are selected, besides their select's value. */
  readonly echoesOptions: boolean;
  /** Whether it can speak of a unit by its ref alone. Text shows most units without one. */
  readonly needsRefs: boolean;
  /** What one block adds to a reply. */
  sample(block: Block, view: UnitView, refOf: RefOf): string;
  encode(frame: Frame, blocks: readonly Block[], view: UnitView, refOf: RefOf): Observation;
  /** The text that the agent receives. */
  sent(observation: Observation): string;
}
