import type { WireRecord } from "../../net/wire/record.ts";
import type { DoneAction, PageName } from "../actions/done.ts";
import type { Weights } from "../observe/index.ts";
import type { HostAnswer } from "./host-answers.ts";
import type { ClosedTab } from "./table.ts";

/** All that varied in one web effect, sealed beside its answer. It is stored, so it may only gain optional members. */
export type Trace = {
  /** The engine's version. Steps by another engine are counted as unchecked, where they might otherwise fail. */
  engine: number;
  /** The name of the engine that had the page, unless it was the static one. */
  engineName?: string;
  seed: string;
  /** The connection whose own tab it used, if the tab was not a shared one. */
  connection?: string;
  /** The tabs that closed since the last effect, which a verifier need keep no longer. */
  closed?: ClosedTab[];
  /** The session's number, unless it had no page when the effect ended. */
  life?: number;
  /** How many effects that session had seen before this one. */
  step: number;
  /** The first number of each run of refs. */
  refs: number[];
  /** The refs that were found to be another session's. */
  foreign: number[];
  /** Set when tokens were counted by an embedder's tokenizer, which a verifier does not have. */
  tokenizer?: string;
  /** The ranking weights that an embedder replaced. */
  weights?: Partial<Weights>;
  /** What the host answered, if it was asked anything. */
  host?: HostAnswer[];
  /** The actions that were done, by their targets' names, and the page that the effect ended on. */
  actions?: DoneAction[];
  page?: PageName;
  wire: WireRecord;
};
