// How far each folder's vault has gone, noted outside that folder, where a restore does not reach.
// It is a help and never a need: where it cannot be kept, the vault works as well and knows less.

import { hash } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import type { KeyedChange, Narrowing } from "../../../host-shared/base/ports.ts";
import { isWithin } from "../system/is-within.ts";
import { attempt, OWNER_ONLY } from "./files.ts";
import type { LogExtent } from "./restore-signs.ts";

/** A note's first line has this width, so that it can be written in place. The folder, changes and narrowings follow. */
const HEAD_BYTES = 160;
const KEPT_CHANGES = 10_000;
const DAY_MS = 86_400_000;
/** How long a note outlives its vault's folder, which a restore may yet bring back. */
const KEPT_MS = 90 * DAY_MS;

type Head = LogExtent & { id?: string };
export type HighWaterMark = Head & { root: string; changes: KeyedChange[]; narrowings: Narrowing[] };

/** The notes on one history: a file for each folder that has held it, under the name of its first entry. */
export class HighWater {
  readonly root: string;
  readonly #file?: string;
  #fd?: number;

  constructor(root: string, genesis: string) {
    this.root = attempt(() => realpathSync(root)) ?? root;
    const folder = attempt(() => notesFolder(this.root));
    this.#file = folder && join(folder, genesis, hash("sha256", this.root).slice(0, 32));
  }

  /** This folder's note, and those of the folders that hold its copies. */
  read(): HighWaterMark[] {
    const folder = this.#file && dirname(this.#file);
    const names = (folder && attempt(() => readdirSync(folder))) || [];
    return names.flatMap((name) => readNote(join(folder as string, name)) ?? []);
  }

  /** Begins to keep this folder's note. The changes in it stay, unless it was another vault's. */
  begin(head: Head): void {
    const file = this.#file;
    if (!file) return;
    attempt(() => {
      const old = readNote(file);
      if (!old) sweep(dirname(dirname(file)));
      if (!old || old.id !== head.id || Math.max(old.changes.length, old.narrowings.length) > 2 * KEPT_CHANGES) {
        const kept =
          old && old.id === head.id
            ? [old.changes, old.narrowings].flatMap((each): unknown[] => each.slice(-KEPT_CHANGES))
            : [];
        mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
        writeFileSync(file, headLine(head) + [this.root, ...kept].map(line).join(""), { mode: OWNER_ONLY });
      }
      this.#fd = openSync(file, constants.O_WRONLY);
    });
    this.advance(head, []);
  }

  /** Not synced, so that it slows no step. After a power cut it may be behind, and it is never ahead. */
  advance(head: Head, changes: (KeyedChange | Narrowing)[]): void {
    const fd = this.#fd;
    if (fd === undefined) return;
    attempt(() => writeSync(fd, headLine(head), 0));
    if (changes.length > 0) attempt(() => appendFileSync(this.#file as string, changes.map(line).join("")));
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

const headLine = ({ id, length, newest }: Head): string => JSON.stringify({ id, length, newest }).padEnd(HEAD_BYTES);
/** The break comes first, so that a line which a full disk cut short does not spoil the next. */
const line = (value: unknown): string => `\n${JSON.stringify(value)}`;

function readNote(file: string): HighWaterMark | undefined {
  const lines = attempt(() => readFileSync(file, "utf8").split("\n")) ?? [];
  const [head, root, ...changes] = lines.map((text) => attempt(() => JSON.parse(text)));
  const isWhole = Number.isSafeInteger(head?.length) && typeof root === "string";
  const narrowings = changes.filter((each) => Array.isArray(each?.owed));
  return isWhole ? { ...head, root, changes: changes.filter((change) => change?.run), narrowings } : undefined;
}

/** A temporary vault's notes are temporary too, and a home that is not there is not made. */
function notesFolder(root: string): string | undefined {
  const state = process.env.XDG_STATE_HOME;
  if (state && isAbsolute(state)) return join(state, "counterfoil");
  const temporary = ["/tmp", "/dev/shm", tmpdir()]
    .map((folder) => attempt(() => realpathSync(folder)))
    .find((folder) => folder && isWithin(root, folder));
  if (!temporary) return existsSync(homedir()) ? join(homedir(), ".local", "state", "counterfoil") : undefined;
  const user = process.getuid?.();
  const folder = join(temporary, `counterfoil-state-${user ?? "user"}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const made = lstatSync(folder);
  return made.isDirectory() && (user === undefined || made.uid === user) ? folder : undefined;
}

/** Removes the notes of vaults that are long gone, at most once a day. */
function sweep(folder: string): void {
  const stamp = join(folder, "swept");
  const ageOf = (path: string): number => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (!existsSync(folder) || ageOf(stamp) < DAY_MS) return;
  writeFileSync(stamp, "");
  for (const name of readdirSync(folder).filter((each) => /^[0-9a-f]{40}$/.test(each))) {
    attempt(() => {
      for (const file of readdirSync(join(folder, name)).map((each) => join(folder, name, each))) {
        if (ageOf(file) > KEPT_MS && !existsSync(readNote(file)?.root ?? "")) rmSync(file);
      }
      rmdirSync(join(folder, name));
    });
  }
}
