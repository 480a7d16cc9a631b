import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  ftruncateSync,
  openSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { basename, join } from "node:path";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import { type ByteSource, encodeFrames, FRAME_HEADER } from "../../../host-shared/base/frames.ts";
import type { Span } from "../../../host-shared/base/ports.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { owedSteps, type PendingRepairStep, storeOwedSteps } from "../../../host-shared/vault/finish-repair.ts";
import { tryLock } from "../system/lock.ts";
import { fileSource, makeFolder, OWNER_ONLY, readIfPresent, replaceFile, syncData, syncPath } from "./files.ts";
import type { VaultLayout } from "./layout.ts";
import { LogIndex, type LogPosition } from "./log-index.ts";
import { privateFolder } from "./private-folder.ts";
import { isDamage, readLogFile } from "./read-log.ts";
import { owedBy } from "./set-aside.ts";
import { SpareRoom } from "./spare-room.ts";

const COPY_BYTES = 1 << 20;

/** receipts.log, held by its one writer. */
export class LogFile {
  readonly notices: string[] = [];
  /** Once set, nothing more is appended. */
  damage?: CounterfoilError;
  readonly room: SpareRoom;
  readonly #layout: VaultLayout;
  readonly #fd: number;
  readonly #index: LogIndex;
  /** Just past the last whole, durable entry. */
  #end: LogPosition = { sequence: 0, offset: 0 };
  #closed = false;

  private constructor(layout: VaultLayout, fd: number, index: LogIndex) {
    this.room = new SpareRoom(layout);
    this.#layout = layout;
    this.#fd = fd;
    this.#index = index;
  }

  static async open(layout: VaultLayout): Promise<LogFile> {
    const fd = openSync(layout.log, constants.O_RDWR | constants.O_CREAT, OWNER_ONLY);
    try {
      if (!tryLock(fd)) throw failure("vault_busy", { vault: layout.root, retryable: true });
      const log = new LogFile(layout, fd, await LogIndex.load(layout.cache));
      await log.#findEnd();
      await log.#noticeUnfinishedCut();
      // A writer that was killed may have left whole entries that had not reached the disk.
      await Promise.all([syncData(fd), syncPath(layout.root)]);
      return log;
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  get length(): number {
    return this.#end.sequence;
  }

  outline(): Span[] {
    return this.damage ? [] : this.#index.spans;
  }

  async *entries(from = 0): AsyncGenerator<Bytes[]> {
    // In a damaged log, a reader must come upon the damage and not upon what looks like the end.
    const size = this.damage ? fstatSync(this.#openFd).size : this.#end.offset;
    const log: ByteSource = { size, read: (offset, length) => fileSource(this.#openFd, size).read(offset, length) };
    try {
      yield* readLogFile(log, await this.#index.seek(log, from), from);
    } catch (error) {
      if (isDamage(error)) this.damage ??= error;
      throw error;
    }
  }

  async append(entries: Bytes[]): Promise<void> {
    this.damage ??= this.#interference();
    if (this.damage) throw this.damage;
    const frames = encodeFrames(entries);
    try {
      for (let done = 0; done < frames.length; ) {
        done += writeSync(this.#fd, frames, done, frames.length - done, this.#end.offset + done);
      }
      await syncData(this.#fd);
    } catch (error) {
      // After a failed sync the cache can show bytes that the disk lacks, and the next writer must not build on them.
      try {
        ftruncateSync(this.#fd, this.#end.offset);
      } catch {}
      throw error;
    }
    this.#advance(entries);
  }

  /**
   * Moves everything from a position on into a file of its own, and returns that file's path. No byte is lost. What those
   * steps still call for is stored before the cut, with what `also` adds for that file's name.
   */
  async setAside(from: LogPosition, also?: (name: string) => PendingRepairStep[]): Promise<string> {
    const store = privateFolder(this.#layout.private);
    const path = await this.room.spendOn(() => this.#copyTail(from));
    if (also) {
      const owed = [
        ...also(basename(path)),
        ...(await owedSteps(store)),
        ...(await owedBy(fileSource(this.#fd), from)),
      ];
      await this.room.spendOn(() => replaceFile(this.#cutFile, String(from.offset)));
      await this.room.spendOn(() => storeOwedSteps(store, owed));
    }
    ftruncateSync(this.#fd, from.offset);
    await syncData(this.#fd);
    await this.forgetCut();
    return path;
  }

  async forgetCut(): Promise<void> {
    if (!existsSync(this.#cutFile)) return;
    rmSync(this.#cutFile);
    await syncPath(this.#layout.setAside);
  }

  saveIndex(): void {
    if (!this.damage) this.#index.save();
  }

  close(): void {
    try {
      if (this.damage) this.#index.forget();
      else {
        this.#index.save();
        writeFileSync(this.#stampFile, this.#stamp(), { mode: OWNER_ONLY });
      }
    } catch {
      // Both are caches, and a full disk must not keep the lock.
    }
    this.#closed = true;
    closeSync(this.#fd);
  }

  async #copyTail({ sequence, offset }: LogPosition): Promise<string> {
    await makeFolder(this.#layout.setAside);
    const pathAt = (time: number): string => join(this.#layout.setAside, `step-${sequence}-${time}.log`);
    let time = Date.now();
    while (existsSync(pathAt(time))) time++;
    const log = fileSource(this.#fd);
    const copy = openSync(pathAt(time), "wx", OWNER_ONLY);
    try {
      for (let at = offset; at < log.size; at += COPY_BYTES) writeFileSync(copy, await log.read(at, COPY_BYTES));
      await Promise.all([syncData(copy), syncPath(this.#layout.setAside)]);
      return pathAt(time);
    } catch (error) {
      rmSync(pathAt(time));
      throw error;
    } finally {
      closeSync(copy);
    }
  }

  /** Opening does not see all the damage that a repair does, and must not go on from a log that one was about to cut. */
  async #noticeUnfinishedCut(): Promise<void> {
    const offset = await readIfPresent(this.#cutFile);
    if (!offset) return;
    if (fstatSync(this.#fd).size <= Number(offset)) await this.forgetCut();
    else this.damage ??= new CounterfoilError("log_damaged", "A repair was interrupted before it changed the log.");
  }

  /** Holds the offset at which the log is about to be cut. */
  get #cutFile(): string {
    return join(this.#layout.setAside, "cutting");
  }

  /** Once it is closed, the descriptor's number may be another file's. */
  get #openFd(): number {
    if (this.#closed) throw new CounterfoilError("vault_closed", "The vault has been closed.");
    return this.#fd;
  }

  /** The lock does not stop an editor or a restore. A step added to the file that they leave behind would be lost. */
  #interference(): CounterfoilError | undefined {
    const { nlink, size } = fstatSync(this.#fd);
    if (nlink > 0 && size === this.#end.offset) return undefined;
    const what = nlink > 0 ? "changed" : "deleted or replaced";
    return new CounterfoilError("log_changed", `${this.#layout.log} was ${what} while the vault was open.`);
  }

  /** Checks the frames after the last indexed one. If the log changed while it was closed, no cache is trusted. */
  async #findEnd(): Promise<void> {
    const closedAs = await readIfPresent(this.#stampFile);
    if (closedAs && closedAs.toString() !== this.#stamp()) {
      this.#index.forget();
      rmSync(this.#layout.snapshot, { force: true });
    }
    rmSync(this.#stampFile, { force: true });

    const log = fileSource(this.#fd);
    const lost = Number.parseInt(closedAs?.toString() ?? "", 10) - log.size;
    if (lost > 0) this.notices.push(`The log is ${lost} bytes shorter than when it was closed, so steps are missing.`);
    if (!this.#index.isOutlined()) this.#index.forget();
    this.#end = { ...(await this.#index.seek(log, Number.MAX_SAFE_INTEGER)) };
    if (this.#end.sequence === 0) this.#index.forget();
    try {
      for await (const batch of readLogFile(log, this.#end, 0)) this.#advance(batch);
    } catch (error) {
      if (!isDamage(error)) throw error;
      if (!error.data.torn) this.damage = error;
      else {
        // An entry that is all there may have been acknowledged, and damaged since, even in its frame's length.
        const ending = Buffer.from(await log.read(Math.max(0, log.size - 16), 16)).toString();
        const isAllThere = !error.data.incomplete || /"version":\d+}}$/.test(ending);
        const path = await this.setAside(this.#end, isAllThere ? () => [] : undefined);
        this.notices.push(
          `The log ended in a torn write. Its last ${log.size - this.#end.offset} bytes were moved to ${path}.`,
        );
      }
    }
  }

  #advance(entries: Bytes[]): void {
    let { sequence, offset } = this.#end;
    for (const entry of entries) {
      this.#index.note(sequence++, offset, entry);
      offset += FRAME_HEADER + entry.length;
    }
    this.#end = { sequence, offset };
  }

  get #stampFile(): string {
    return join(this.#layout.cache, "closed");
  }

  #stamp(): string {
    const { size, mtimeNs } = fstatSync(this.#fd, { bigint: true });
    return `${size} ${mtimeNs}`;
  }
}
