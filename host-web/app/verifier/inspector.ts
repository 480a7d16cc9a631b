// The work on one file, all of which happens in the worker.

import { batchesOf, parseEntry } from "../../../host-shared/base/log-entries.ts";
import type { Platform } from "../../../host-shared/base/ports.ts";
import type { Layout } from "../../../host-shared/base/values/widgets.ts";
import { WORDINGS } from "../../../host-shared/features/wordings.ts";
import type { AuditEvent } from "../../../host-shared/proof/audit/event.ts";
import { type EventPage, pageOf } from "../../../host-shared/proof/audit/page.ts";
import { withLength } from "../../../host-shared/proof/audit/scan.ts";
import { accountOf, type StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import { eventsOf } from "../../../host-shared/proof/audit/step-events.ts";
import type { TimelineFilter } from "../../../host-shared/proof/audit/timeline.ts";
import { ExportReader } from "../../../host-shared/proof/history/export-reader.ts";
import { blobSource, type HistorySource, openHistoryFile } from "../../../host-shared/proof/history/history-file.ts";
import type { Report } from "../../../host-shared/proof/verify/report.ts";
import { type VerifyOptions, verifyHistory } from "../../../host-shared/proof/verify/verify.ts";
import { Kernel } from "../../../host-shared/runtime/kernel/kernel.ts";
import { REDERIVATIONS } from "../../../host-shared/web/rederivations.ts";

/**
 * `held` counts the steps that the file offers, which after a failure is more than were verified. `unchecked` has the
 * reason for each step that is unchecked at some level.
 */
export type Findings = { report: Report; held: number; unchecked: Map<number, string> };

/** Only a step that has widgets has a layout. */
export type OpenStep = StepAccount & { layout?: Layout };

export class HistoryInspector {
  readonly #platform: Platform;
  readonly #history: Promise<HistorySource>;
  #kernel?: Promise<Kernel>;

  constructor(platform: Platform, file: Blob) {
    this.#platform = platform;
    this.#history = openHistoryFile(blobSource(file));
    // The report tells of a file that does not open.
    this.#history.catch(() => {});
  }

  async verify(options: VerifyOptions): Promise<Findings> {
    const unchecked = new Map<number, string>();
    const onUnchecked = (step: number, reason: string): void => void unchecked.set(step, reason);
    const report = await verifyHistory(this.#platform, REDERIVATIONS, () => this.#history, { ...options, onUnchecked });
    if (report.source === "unknown") return { report, held: 0, unchecked };
    const history = await this.#history;
    if (history instanceof ExportReader) return { report, held: history.contents.to - history.from + 1, unchecked };
    const { passed, failed, unchecked: reasons } = report.levels.integrity;
    return { report, held: Object.values(reasons).reduce((sum, each) => sum + each, passed + failed), unchecked };
  }

  /** A step that cannot be read has no events, and does not hide its neighbours'. */
  async events(from: number, to: number): Promise<AuditEvent[]> {
    const history = await this.#history;
    const entries = [];
    try {
      for await (const batch of batchesOf(history, from, to)) entries.push(...batch);
    } catch {
      // The steps before a damaged frame are still shown.
    }
    const told = await Promise.allSettled(entries.map(async (bytes) => eventsOf(parseEntry(bytes), history, WORDINGS)));
    // Numbered by place, since a forged entry can claim any sequence.
    return told.flatMap((events, index) =>
      events.status === "fulfilled" ? events.value.map((event) => ({ ...event, step: from + index })) : [],
    );
  }

  async find(filter: TimelineFilter): Promise<EventPage> {
    const history = await this.#history;
    // The page has counted the steps, and names the last.
    const counted = filter.to === undefined ? history : withLength(history, filter.to + 1);
    return pageOf(counted, WORDINGS, filter, { limit: 200, mayBeEmpty: true });
  }

  async step(step: number): Promise<OpenStep> {
    const account = await accountOf(await this.#history, WORDINGS, step);
    const { widgets } = account.outcome;
    if (widgets.length === 0) return account;
    this.#kernel ??= Kernel.create(this.#platform);
    // Forged widgets that the kernel refuses must not hide the rest of their step.
    return { ...account, layout: await this.#kernel.then((kernel) => kernel.layout(widgets)).catch(() => undefined) };
  }
}
