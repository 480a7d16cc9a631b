import { failure } from "../../base/errors/failure.ts";
import { checkOptions } from "../../base/errors/options.ts";
import type { StepRange } from "../../base/log-entries.ts";
import type { Bytes } from "../../base/values/json.ts";
import type { Ports } from "../../runtime/pipeline/pipeline.ts";
import type { Checkpoint } from "../history/checkpoint.ts";
import { type Exported, type ExportPlan, planExport, writeExport } from "../history/export-writer.ts";
import { blobSource, openHistoryFile } from "../history/history-file.ts";
import type { Rederivation } from "../verify/rederivation.ts";
import type { Report } from "../verify/report.ts";
import { verifyHistory } from "../verify/verify.ts";

/** A path, where the host has files, or any stream: a picked file's, a response's or an upload's. */
export type Destination = string | WritableStream<Bytes>;

export type ExportOptions = StepRange & { signal?: AbortSignal };

type ExportPorts = Pick<Ports, "platform" | "store" | "createFile">;

/** @internal Exports a vault as it was at one moment, while it goes on taking steps. */
export class Exporter {
  readonly #ports: ExportPorts;
  readonly #length: number;
  readonly #checkpoint?: Checkpoint;

  constructor(ports: ExportPorts, length: number, checkpoint?: Checkpoint) {
    this.#ports = ports;
    this.#length = length;
    this.#checkpoint = checkpoint;
  }

  export(destination: Destination, options: ExportOptions = {}): Promise<Exported> {
    checkOptions(options, ["from", "to", "signal"]);
    const { signal, ...range } = options;
    return this.#write({ ...planExport(this.#length, range), signal }, destination);
  }

  prove(sequence: number, destination: Destination): Promise<Exported> {
    const step = sequence ?? Number.NaN;
    return this.#write({ ...planExport(this.#length, { from: step, to: step }), kind: "proof" }, destination);
  }

  /** Proves the step and verifies the proof, so that replaying one step has no rules of its own. */
  async replay(sequence: number, rederivations: Rederivation[]): Promise<Report> {
    const chunks: Bytes[] = [];
    await this.prove(sequence, new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
    return verifyHistory(this.#ports.platform, rederivations, () => openHistoryFile(blobSource(new Blob(chunks))));
  }

  async #write(plan: ExportPlan, destination: Destination): Promise<Exported> {
    const { platform, store, createFile } = this.#ports;
    const stream = typeof destination === "string" && destination ? await createFile?.(destination) : destination;
    if (!(stream instanceof WritableStream)) {
      const problem = `must be ${createFile ? "a path or " : ""}a WritableStream`;
      throw failure("invalid_input", { path: "The destination", problem });
    }
    return writeExport(platform, store, { ...plan, checkpoint: this.#checkpoint }, stream);
  }
}
