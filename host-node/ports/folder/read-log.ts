import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import { type ByteSource, findEntryAfter, readFrames } from "../../../host-shared/base/frames.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import type { LogPosition } from "./log-index.ts";

/** Entries from sequence `from`, reading from `start`. `log_damaged` says which step, and whether it is a torn tail. */
export async function* readLogFile(log: ByteSource, start: LogPosition, from: number): AsyncGenerator<Bytes[]> {
  let sequence = start.sequence;
  try {
    for await (const batch of readFrames(log, start.offset)) {
      const wanted = sequence < from ? batch.slice(from - sequence) : batch;
      sequence += batch.length;
      if (wanted.length > 0) yield wanted;
    }
  } catch (error) {
    if (!isDamage(error)) throw error;
    const torn = (await findEntryAfter(log, Number(error.data.offset))) === undefined;
    throw failure("log_damaged", { ...error.data, sequence, torn });
  }
}

export const isDamage = (error: unknown): error is CounterfoilError =>
  error instanceof CounterfoilError && error.code === "log_damaged";
