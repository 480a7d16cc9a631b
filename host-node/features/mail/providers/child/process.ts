import { encodeMessage, readMessages } from "../../../../ports/system/messages.ts";
import { type FromChild, MAX_ANSWER, type ToChild } from "./messages.ts";
import { type SpawnedProvider, spawnChild } from "./spawn.ts";

/** A call's answer, or what went wrong. Both are the provider's own words, and are yet to be checked. */
export type ProviderOutcome = { answer: unknown } | { problem: string };

/** Calls into one provider's process. One that is not answered in time ends it. */
export class ProviderProcess {
  /** Resolves to the reason, once the process has gone. */
  readonly ended: Promise<string>;
  readonly #child: SpawnedProvider;
  readonly #waiting = new Map<number, (outcome: ProviderOutcome) => void>();
  #reason?: string;
  #calls = 0;

  constructor(folder: string | undefined, onChanged: () => void) {
    this.#child = spawnChild(folder);
    const { process: child, channel } = this.#child;
    this.ended = new Promise((resolve) => {
      child.on("error", ({ message }) => resolve(this.end(`could not be started: ${message}`)));
      child.on("close", (status, signal) => resolve(this.end(`crashed, with ${signal ?? `exit status ${status}`}`)));
    });
    channel.on("error", (error) => {
      if (!("syscall" in error)) this.end(`gave an answer that is not JSON, or is over ${MAX_ANSWER >> 20} MiB`);
    });
    readMessages<FromChild>(
      channel,
      () => MAX_ANSWER,
      (message) => {
        if ("changed" in message) onChanged();
        else if ("crashed" in message) this.end(`crashed: ${message.crashed}`);
        else this.#waiting.get(message.id)?.("thrown" in message ? { problem: `says: ${message.thrown}` } : message);
      },
    );
  }

  get pid(): number | undefined {
    return this.#child.process.pid;
  }

  get isRunning(): boolean {
    return this.#reason === undefined;
  }

  call(method: ToChild["method"], request: unknown, seconds: number): Promise<ProviderOutcome> {
    if (this.#reason) return Promise.resolve({ problem: this.#reason });
    const id = ++this.#calls;
    const timer = setTimeout(() => this.end(`hung: it did not answer ${method} within ${seconds} s`), seconds * 1000);
    return new Promise<ProviderOutcome>((resolve) => {
      this.#waiting.set(id, resolve);
      this.#child.channel.write(encodeMessage({ id, method, request }, MAX_ANSWER));
    }).finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(id);
    });
  }

  /** Returns the first reason that was given. */
  end(reason: string): string {
    this.#reason ??= reason;
    this.#child.process.kill("SIGKILL");
    for (const settle of this.#waiting.values()) settle({ problem: this.#reason });
    return this.#reason;
  }
}
