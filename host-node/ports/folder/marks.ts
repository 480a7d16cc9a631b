// Notes where the log stands after each append, in the vault and outside it, so that the next opening can tell a restore.

import { randomUUID } from "node:crypto";
import { closeSync, constants, openSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { KeyedChange, Narrowing, Restore } from "../../../host-shared/base/ports.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { attempt, OWNER_ONLY, syncData, syncPath } from "./files.ts";
import { findRestore, type LogBeforeOpening } from "./find-restore.ts";
import { HighWater, type HighWaterMark } from "./high-water.ts";
import type { VaultLayout } from "./layout.ts";
import type { LogFile } from "./log-file.ts";
import { fingerprintOf, keyedChangeIn, narrowingIn } from "./marked-entries.ts";
import { identityOf, type LogMark } from "./restore-signs.ts";

/** One sector, which is written whole or not at all, and in place even on a full disk. */
const MARK_BYTES = 512;

export class LogMarks {
  restore?: Restore;
  readonly #layout: VaultLayout;
  readonly #log: LogFile;
  /** Absent while the log is damaged, so that the opening after its repair still has the old mark to judge by. */
  #mark?: LogMark;
  #fd?: number;
  #outside?: HighWater;

  /** `importing` means that the steps to come were taken elsewhere. */
  static async open(
    layout: VaultLayout,
    log: LogFile,
    unopened: LogBeforeOpening,
    importing?: number,
  ): Promise<LogMarks> {
    const marks = new LogMarks(layout, log);
    const [first, last] = await Promise.all([entryAt(log, 0), entryAt(log, log.length - 1)]);
    if (!log.damage) await marks.#begin(unopened, first, last, Boolean(importing) && log.length === 0);
    return marks;
  }

  private constructor(layout: VaultLayout, log: LogFile) {
    this.#layout = layout;
    this.#log = log;
  }

  /** Call once these entries are durable, and before anyone hears so. */
  advance(entries: Bytes[]): void {
    const mark = this.#mark;
    if (!mark || entries.length === 0) return;
    const isFirst = mark.length === 0;
    mark.length = this.#log.length;
    mark.newest = fingerprintOf(entries.at(-1));
    attempt(() => this.#write());
    if (isFirst) this.#outside = new HighWater(this.#layout.root, fingerprintOf(entries[0]));
    if (isFirst && !mark.restore) this.#outside?.begin(mark);
    this.#outside?.advance(mark, [...entries.flatMap(keyedChangeIn), ...entries.flatMap(narrowingIn)]);
  }

  /** Call after a failed append, which has touched the log and left it as it was. */
  refresh(): void {
    if (this.#mark && !this.#log.damage) attempt(() => this.#write());
  }

  close(): void {
    // A log that was changed under its writer keeps the mark of the last append.
    if (this.#mark && attempt(() => statSync(this.#layout.log).size) === this.#mark.size) {
      this.#mark.isOpen = false;
      attempt(() => this.#write(this.#mark));
    }
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#outside?.close();
    this.#mark = this.#fd = undefined;
  }

  async #begin(
    unopened: LogBeforeOpening,
    first: Bytes | undefined,
    last: Bytes | undefined,
    isImport: boolean,
  ): Promise<void> {
    const layout = this.#layout;
    const now = statSync(layout.log, { bigint: true });
    const reach = { length: this.#log.length, newest: fingerprintOf(last) };
    const old = readMark(layout);
    this.#outside = first && new HighWater(layout.root, fingerprintOf(first));
    const opened = { layout, unopened, now, reach, last, hasNotices: this.#log.notices.length > 0, isImport };
    const { id, restore, notes, ahead } = findRestore(opened, old, this.#outside);
    const mark: LogMark = { id, ...reach, ...identityOf(now), isOpen: true, restore };
    if (!restore) mark.recorded = old?.recorded;
    this.#mark = mark;

    // A full disk must not keep the vault from being read. A mark that is missing errs on the safe side.
    await this.#writeDurably().catch(() => {});
    if (!restore) {
      if (first) this.#outside?.begin(mark);
      return;
    }
    const recorded = (): Promise<void> => this.#recorded(mark, notes, reach.length);
    const narrowings = await lostNarrowings(this.#log, ahead);
    this.restore = { ...restore, changes: lostChanges(notes), narrowings, recorded };
  }

  async #recorded(mark: LogMark, notes: HighWaterMark[], step: number): Promise<void> {
    mark.recorded = { step, time: Date.now(), missing: mark.restore?.missing };
    mark.restore = undefined;
    mark.id ??= notes[0]?.id ?? randomUUID();
    await this.#writeDurably();
    this.restore = undefined;
    this.#outside?.begin(mark);
  }

  #write(mark = Object.assign(this.#mark as LogMark, identityOf(statSync(this.#layout.log, { bigint: true })))): void {
    this.#fd ??= openSync(markFile(this.#layout), constants.O_WRONLY | constants.O_CREAT, OWNER_ONLY);
    writeSync(this.#fd, JSON.stringify(mark).padEnd(MARK_BYTES), 0);
  }

  async #writeDurably(): Promise<void> {
    this.#write();
    await Promise.all([syncData(this.#fd as number), syncPath(this.#layout.private)]);
  }
}

const markFile = (layout: VaultLayout): string => join(layout.private, "log.mark");

export function readMark(layout: VaultLayout): LogMark | undefined {
  const mark = attempt(() => JSON.parse(readFileSync(markFile(layout), "utf8")));
  return Number.isSafeInteger(mark?.length) && /^\d+ -?\d+$/.test(mark.file) && /^\d+$/.test(mark.changed)
    ? mark
    : undefined;
}

/** Undefined if the log has no such entry, or is damaged there. */
async function entryAt(log: LogFile, sequence: number): Promise<Bytes | undefined> {
  if (log.length === 0 || log.damage) return undefined;
  try {
    for await (const [entry] of log.entries(sequence)) if (entry) return entry;
  } catch (error) {
    if (!log.damage) throw error;
  }
}

async function lostNarrowings(log: LogFile, notes: HighWaterMark[]): Promise<Narrowing[]> {
  const lost: Narrowing[] = [];
  for (const each of notes.flatMap(({ narrowings }) => narrowings)) {
    if (each.step >= log.length || fingerprintOf(await entryAt(log, each.step)) !== each.name) lost.push(each);
  }
  return lost;
}

/** One for each key, since a run may send several changes. */
function lostChanges(notes: HighWaterMark[]): KeyedChange[] {
  const keyOf = ({ actor, run }: KeyedChange): string => JSON.stringify([actor, run.idempotencyKey]);
  return [...new Map(notes.flatMap(({ changes }) => changes).map((change) => [keyOf(change), change])).values()];
}
