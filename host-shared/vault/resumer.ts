import { isDiskFull } from "../base/errors/disk-full.ts";
import { Pipeline, type Ports } from "../runtime/pipeline/pipeline.ts";
import { recover } from "../runtime/pipeline/recover.ts";

const LOOK_FOR_ROOM_MS = 1000;

/** Takes the steps that opening takes. */
export type CatchUp = (pipeline: Pipeline) => Promise<void>;

/**
 * Holds a vault's pipeline. A full disk leaves that pipeline's state ahead of the log, so once there is room it is replaced
 * by one read from the log, as on opening. The old one can no longer commit or send, so its runs need no waiting for.
 * @internal
 */
export class Resumer {
  pipeline: Pipeline;
  readonly #ports: Ports;
  readonly #catchUp?: CatchUp;
  #turn?: Promise<unknown>;
  #timer?: ReturnType<typeof setTimeout>;
  #isClosed = false;

  /** Without `catchUp`, it never resumes. */
  constructor(pipeline: Pipeline, ports: Ports, catchUp?: CatchUp) {
    this.pipeline = pipeline;
    this.#ports = ports;
    this.#catchUp = catchUp;
    if (!catchUp || !ports.store.room) return;
    ports.store.room.onFull = (error) => this.pipeline.journal.fail(error);
    void pipeline.journal.failed.then(() => this.#lookLater());
  }

  /** Whether room is all that the vault lacks. */
  get isFull(): boolean {
    return isDiskFull(this.pipeline.journal.failure?.cause) && Boolean(this.#catchUp && this.#ports.store.room);
  }

  /** Resumes if there is room. Returns undefined if a step has nothing to wait for. */
  resume(): Promise<void> | undefined {
    if (!this.#turn && !this.isFull) return undefined;
    return this.#inTurn(async () => {
      if (this.isFull && !this.#isClosed && this.#ports.store.room?.isEnough()) await this.#replacePipeline();
    });
  }

  /** Runs a task that frees room, alone and in the store's spare room. Resolves to undefined if the disk is not full. */
  inSpareRoom<Value>(task: (pipeline: Pipeline) => Promise<Value>): Promise<Value | undefined> {
    return this.#inTurn(async () => {
      const { room } = this.#ports.store;
      const cause = this.pipeline.journal.failure?.cause;
      if (!room || !this.isFull) return undefined;
      try {
        for (;;) {
          try {
            await this.#replacePipeline();
            return await task(this.pipeline);
          } catch (error) {
            if (!this.isFull || !room.release()) throw error;
          }
        }
      } finally {
        if (!room.isEnough()) this.pipeline.journal.fail(cause);
      }
    });
  }

  /** Resolves once the pipeline will no longer be replaced. */
  async stop(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#turn;
  }

  async #replacePipeline(): Promise<void> {
    const old = this.pipeline;
    await Promise.all([old.services.close(), old.journal.close(), old.blobs.removed]);
    const next = new Pipeline(await recover(this.#ports.store, this.#ports.platform), this.#ports);
    next.journal.takeSubscribersOf(old.journal);
    void next.journal.failed.then(() => this.#lookLater());
    this.pipeline = next;
    if (!next.journal.failure) await this.#catchUp?.(next).catch((error) => next.journal.fail(error));
  }

  /** A vault that nobody calls must resume too, for the background work that waits on it. */
  #lookLater(): void {
    clearTimeout(this.#timer);
    if (this.#isClosed || !this.isFull) return;
    const again = (): void => this.#lookLater();
    this.#timer = setTimeout(() => this.resume()?.then(again, again), LOOK_FOR_ROOM_MS);
    Object(this.#timer).unref?.();
  }

  #inTurn<Value>(task: () => Promise<Value>): Promise<Value> {
    const result = (this.#turn ?? Promise.resolve()).then(task);
    const turn = Promise.allSettled([result]).then(() => {
      if (this.#turn === turn) this.#turn = undefined;
    });
    this.#turn = turn;
    return turn.then(() => result);
  }
}
