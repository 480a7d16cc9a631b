import type { Json } from "../../base/values/json.ts";

export type Level = "integrity" | "replay" | "rederivation";

/** Each thing that a level looks at is counted once: as passed, as failed, or under the reason that it was not checked. */
export type Counts = { passed: number; failed: number; unchecked: Record<string, number> };

/** At level 1, `replayed` is what the verifier computed. A side that is absent has no such member. */
export type Difference = { path: string; recorded?: Json; replayed?: Json };

export type Failure = {
  /** `pins` is the key or a checkpoint, and `strict` is something unchecked, under that option. */
  level: Level | "pins" | "strict";
  /** Absent when the fault is the whole file's. */
  step?: number;
  code: string;
  message: string;
  difference?: Difference;
};

/**
 * All but `holds` and `failed` are unchecked. `before` and `after` lie outside an excerpt, as does `leads_in`, from whose
 * receipt the excerpt follows. `not_reached` lies past a break in the chain.
 */
export type CheckpointFinding = "holds" | "failed" | "leads_in" | "before" | "after" | "not_reached";

export type Report = {
  /** Nothing failed, and no blob is missing without a prune step. What was left unchecked is in the counts. */
  ok: boolean;
  source: "vault" | "log" | "export" | "range" | "proof" | "unknown";
  quick: boolean;
  /** Who signed, as the first step says. */
  publicKey?: string;
  /** The steps that were followed to the end of level 1, from the sequence `from`. */
  from: number;
  steps: number;
  /** Of the last of them. */
  receiptHash?: string;
  /** Where the chain broke. Steps from there on may be found false, and are never passed. */
  stoppedAt?: number;
  /** A vault's last step, if it is only partly written and was left out. */
  tornStep?: number;
  /** Levels 1 and 2 count steps, and level 3 counts web observations. */
  levels: Record<Level, Counts>;
  /** Level 3's weaker claims, if there are any, by what was derived again. `levels` leaves these out. */
  apart?: Record<string, Counts>;
  /** What the caller's key and checkpoints vouch for. `length` needs a whole history, and a checkpoint of its last step. */
  pinned: { key: boolean; length: boolean; through?: number };
  /** Each of the caller's checkpoints, in order of step. */
  checkpoints: { step: number; finding: CheckpointFinding }[];
  /** The vault's newest step when an export was made, by the checkpoint inside it. */
  exportedAt?: number;
  /** The first bad step, or else the first missing blob. */
  failure?: Failure;
  /** Every failure, in the order found. Only the first thousand say what differed. */
  failures: Failure[];
  /** How many unchecked web observations each earlier release can derive again, as `{ "counterfoil 0.1.0": 5 }`. */
  derivableBy?: Record<string, number>;
  notices: string[];
};

export type Verdict = { verdict: "passed" } | { verdict: "unchecked"; reason: string } | Failed;
export type Failed = { verdict: "failed" } & Omit<Failure, "level" | "step">;

const DIFFERENCES_KEPT = 1000;

export const isExcerpt = ({ source }: Report): boolean => source === "range" || source === "proof";

const none = (): Counts => ({ passed: 0, failed: 0, unchecked: {} });

export function emptyReport(quick: boolean): Report {
  return {
    ok: false,
    source: "unknown",
    quick,
    from: 0,
    steps: 0,
    levels: { integrity: none(), replay: none(), rederivation: none() },
    pinned: { key: false, length: false },
    checkpoints: [],
    failures: [],
    notices: [],
  };
}

export function countVerdict(
  report: Report,
  level: Level,
  step: number | undefined,
  result: Verdict,
  apart?: string,
): void {
  const counts = apart === undefined ? report.levels[level] : countsApart(report, apart);
  if (result.verdict === "passed") counts.passed++;
  else if (result.verdict === "unchecked") counts.unchecked[result.reason] = (counts.unchecked[result.reason] ?? 0) + 1;
  else {
    counts.failed++;
    const { verdict: _, ...failure } = result;
    noteFailure(report, { level, step, ...failure });
  }
}

function countsApart(report: Report, noun: string): Counts {
  const counts = report.apart?.[noun] ?? none();
  report.apart = { ...report.apart, [noun]: counts };
  return counts;
}

/** Every set of counts in a report, with its level and what it counts. */
export function allCounts({ levels, apart = {} }: Report): { level: Level; noun: string; counts: Counts }[] {
  return [
    { level: "integrity", noun: "step", counts: levels.integrity },
    { level: "replay", noun: "step", counts: levels.replay },
    { level: "rederivation", noun: "web observation", counts: levels.rederivation },
    ...Object.entries(apart).map(([noun, counts]) => ({ level: "rederivation" as const, noun, counts })),
  ];
}

/** Lists a failure. The first is also the report's `failure`, except that a missing blob gives way to anything worse. */
export function noteFailure(report: Report, failure: Failure): void {
  const last = report.failures.at(-1);
  if (last && last.step === failure.step && last.message === failure.message) return;
  report.failures.push(report.failures.length < DIFFERENCES_KEPT ? failure : { ...failure, difference: undefined });
  const givesWay = report.failure?.code === "blob_missing" && failure.code !== "blob_missing";
  if (!report.failure || givesWay) report.failure = failure;
}

/**
 * Counts a web observation that only an earlier release can derive again, and names that release once. The notice
 * says where to end the file, since that release may take a later one's honest steps for false.
 */
export function noteRelease(report: Report, version: string, step: number): void {
  const release = `counterfoil ${version}`;
  const before = report.derivableBy?.[release] ?? 0;
  report.derivableBy = { ...report.derivableBy, [release]: before + 1 };
  const start = `Web observations made by ${release} can be derived again only by that release.`;
  const at = report.notices.findIndex((notice) => notice.startsWith(start));
  report.notices[at < 0 ? report.notices.length : at] =
    `${start} Verify with it too. It cannot judge a later release's steps, so if there are any, give it an export made with --to ${step}.`;
}
