import { shorten } from "../../base/values/label.ts";
import type { ActionReport } from "./contract.ts";
import type { Frame } from "./encoder.ts";

/** The lengths that a title, a URL and an action's detail are cut to, in turn, until the frame fits. */
const LENGTHS = [600, 240, 120, 72, 48, 24, 12];
const SHORTEST_DETAIL = 32;

/** The frame with as much of its long texts as `fits` allows. The shortest form is returned even if it does not fit. */
export function condense(frame: Frame, fits: (frame: Frame) => boolean): Frame {
  let shorter = frame;
  for (const length of LENGTHS) {
    const { page } = frame;
    shorter = {
      ...frame,
      page: page && { ...page, title: shorten(page.title, length), url: shorten(page.url, length) },
      report: withCounts(frame.report.map((action) => withDetail(action, length))),
    };
    if (fits(shorter)) return shorter;
  }
  return { ...shorter, report: byOutcome(frame.report) };
}

/** A failure's detail says what to do next. Another's may be all that is heard of a page that was passed over. */
function withDetail({ detail, ...action }: ActionReport, length: number): ActionReport {
  if (!detail) return action;
  return {
    ...action,
    detail: shorten(detail, action.outcome === "failed" ? length * 2 : Math.max(length, SHORTEST_DETAIL)),
  };
}

/** Folds each run of actions that went alike. */
function withCounts(report: readonly ActionReport[]): Frame["report"] {
  const folded: Frame["report"][number][] = [];
  for (const action of report) {
    const last = folded.at(-1);
    const isAlike = last?.do === action.do && last.outcome === action.outcome && last.code === action.code;
    if (isAlike && last.detail === action.detail) last.count = (last.count ?? 1) + 1;
    else folded.push({ ...action });
  }
  return folded;
}

/** One entry for each outcome, named for its first action. */
function byOutcome(report: readonly ActionReport[]): Frame["report"] {
  return (["ok", "failed", "skipped"] as const).flatMap((outcome) => {
    const [first, ...rest] = report.filter((action) => action.outcome === outcome);
    if (!first) return [];
    const entry = { do: first.do, outcome, code: first.code };
    return rest.length === 0 ? entry : { ...entry, do: "actions", count: rest.length + 1 };
  });
}
