import { appendFileSync, rmSync } from "node:fs";
import { END_OF_TIME } from "../../../host-shared/base/log-entries.ts";
import type { Span } from "../../../host-shared/base/ports.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { OWNER_ONLY, readIfPresent } from "./files.ts";

/** Members are sorted, so the actor is at an entry's start and the timestamp at its end. */
const ACTOR = /^\{"input":\{(?:"action":"[\w.-]*",)?"actor":\{(?:"name":"([ !#-[\]-~]*)",)?"role":"(\w+)"\}/;
const TIMESTAMP = /"timestamp":(\d+),"version":\d+\}\}$/;
const [HEAD, TAIL] = [256, 48];

/** `end` is the offset just past the span, which ties it to the log's index. */
type StoredSpan = Span & { end: number };

/** Who acted in each stretch of a log, and until when, so that a reader can pass over it. It is a cache. */
export class LogOutline {
  spans: StoredSpan[];
  readonly #file: string;
  #saved: number;
  #latest = 0;
  /** Undefined once an entry's actor could not be read. */
  #agents?: Set<string> = new Set();

  private constructor(file: string, spans: StoredSpan[]) {
    this.#file = file;
    this.spans = spans;
    this.#saved = spans.length;
  }

  static async load(file: string): Promise<LogOutline> {
    try {
      const lines = (await readIfPresent(file))?.toString().trim() ?? "";
      return new LogOutline(file, JSON.parse(`[${lines.replaceAll("\n", ",")}]`));
    } catch {
      return new LogOutline(file, []);
    }
  }

  note(entry: Bytes): void {
    const bytes = Buffer.from(entry.buffer, entry.byteOffset, entry.length);
    const [, name = "", role] = ACTOR.exec(bytes.toString("latin1", 0, HEAD)) ?? [];
    const [, time = END_OF_TIME] = TIMESTAMP.exec(bytes.toString("latin1", Math.max(0, bytes.length - TAIL))) ?? [];
    this.#latest = Math.max(this.#latest, Number(time));
    if (role === undefined) this.#agents = undefined;
    else if (role !== "operator") this.#agents?.add(name);
  }

  /** Ends the span of the entries that have been noted since the last. */
  close(from: number, to: number, end: number): void {
    this.spans.push({ from, to, end, latest: this.#latest, agents: this.#agents && [...this.#agents] });
    this.#latest = 0;
    this.#agents = new Set();
  }

  save(): void {
    const lines = this.spans.slice(this.#saved).map((span) => `${JSON.stringify(span)}\n`);
    appendFileSync(this.#file, lines.join(""), { mode: OWNER_ONLY });
    this.#saved = this.spans.length;
  }

  forget(): void {
    rmSync(this.#file, { force: true });
    this.spans = [];
    this.#saved = 0;
  }
}
