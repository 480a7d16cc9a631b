import type { AuditEvent } from "../../../host-shared/proof/audit/event.ts";
import type { EventPage } from "../../../host-shared/proof/audit/page.ts";
import type { TimelineFilter } from "../../../host-shared/proof/audit/timeline.ts";
import type { PinOptions } from "../../../host-shared/proof/verify/pins.ts";
import type { Progress } from "../../../host-shared/proof/verify/verify.ts";
import type { Findings, OpenStep } from "./inspector.ts";

export type WorkerRequest =
  { file: Blob; pins: PinOptions } | { from: number; to: number } | { step: number } | { filter: TimelineFilter };
export type WorkerReply = { progress: Progress } | { value: unknown } | { problem: string };

/** The worker's script, which the build puts here. */
declare const WORKER_SOURCE: string;
const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

/** The page's side of a `HistoryInspector`. Each file gets a worker of its own, so closing one cancels all its work. */
export class WorkerConnection {
  readonly #worker = new Worker(workerUrl);
  readonly #crash = new Promise<never>((_, reject) => {
    this.#worker.onerror = ({ message }) => reject(new Error(message || "The worker did not start."));
  });

  verify(file: Blob, pins: PinOptions, onProgress: (progress: Progress) => void): Promise<Findings> {
    return Promise.race([this.#ask<Findings>({ file, pins }, onProgress), this.#crash]);
  }

  events(from: number, to: number): Promise<AuditEvent[]> {
    return this.#ask({ from, to });
  }

  find(filter: TimelineFilter): Promise<EventPage> {
    return this.#ask({ filter });
  }

  step(step: number): Promise<OpenStep> {
    return this.#ask({ step });
  }

  close(): void {
    this.#worker.terminate();
  }

  #ask<Value>(question: WorkerRequest, onProgress?: (progress: Progress) => void): Promise<Value> {
    const { port1, port2 } = new MessageChannel();
    this.#worker.postMessage(question, [port2]);
    return new Promise((resolve, reject) => {
      port1.onmessage = ({ data }: MessageEvent<WorkerReply>) => {
        if ("progress" in data) return onProgress?.(data.progress);
        port1.close();
        if ("value" in data) resolve(data.value as Value);
        else reject(new Error(data.problem));
      };
    });
  }
}
