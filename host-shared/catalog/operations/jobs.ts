import { isDiskFull } from "../../base/errors/disk-full.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import type { Awaitable, PrivateStore } from "../../base/ports.ts";
import { toHex } from "../../base/values/hex.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";
import { sameActor } from "../../runtime/pipeline/approvals.ts";
import type { Vault } from "../../vault/vault.ts";
import { briefReceipt, failed, type ReplyError } from "../envelope.ts";
import type { LongTool, Operation, OperationKind, Options } from "../operation.ts";
import type { JobScope, ToolResult } from "../tool.ts";

const STORED_AS = "jobs";
const KEPT_AFTER_ENDING = 500;

/** As stored. Later releases may add members, and must go on reading these. */
type Job = {
  operation: Operation;
  /** The tool's id, under the key that is stored. */
  entry: string;
  input: JsonObject;
  idempotencyKey?: string;
  /** What it saved on handing over, and what it was continued with. */
  continued?: JobScope["continued"];
  answer?: ToolResult;
  error?: ReplyError;
};

type Perform = (job: Job, options: Options, scope: JobScope) => Awaitable<ToolResult | undefined>;

/** Long work that the daemon does. The id `j3` names a vault's third. */
export class Jobs implements OperationKind {
  /** Called whenever one stops running. */
  onChange?: () => void;
  readonly #vault: Vault;
  readonly #store: PrivateStore;
  readonly #perform: Perform;
  readonly #running = new Map<Job, { controller: AbortController; ended: Promise<void> }>();
  #jobs: Job[] = [];

  constructor(vault: Vault, store: PrivateStore, perform: Perform) {
    this.#vault = vault;
    this.#store = store;
    this.#perform = perform;
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  /** Takes up what the last daemon left running, where its replay policy allows. */
  async open(): Promise<void> {
    this.#jobs = JSON.parse((await this.#store.get(STORED_AS)) ?? '{"jobs":[]}').jobs;
    for (const job of this.#jobs.filter(({ operation }) => operation.status === "running")) {
      if (job.operation.replay === "safe") this.#run(job);
      else job.operation.status = "unknown";
    }
  }

  /** Interrupts those that are running, and leaves them for the next daemon. */
  async close(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((job) => this.#interrupt(job)));
  }

  async start(tool: LongTool, input: JsonObject, { actor, idempotencyKey }: Options): Promise<string> {
    const isRepeat = (job: Job): boolean =>
      job.idempotencyKey === idempotencyKey && sameActor(job.operation.actor, actor);
    const first = idempotencyKey === undefined ? undefined : this.#jobs.find(isRepeat);
    if (first) {
      if (JSON.stringify([first.entry, first.input]) === JSON.stringify([tool.id, input])) return first.operation.id;
      const message = `That idempotency key was used for a different request, in ${first.operation.id}. Use a new key.`;
      throw new CounterfoilError("idempotency_conflict", message);
    }
    const id = `j${Number(this.#jobs.at(-1)?.operation.id.slice(1) ?? 0) + 1}`;
    const summary = tool.cli?.route ?? tool.id;
    const operation: Operation = { id, summary, actor, status: "running", owner: "daemon", replay: tool.replay };
    const job = { operation, entry: tool.id, input, idempotencyKey };
    this.#jobs.push(job);
    this.#run(job);
    return id;
  }

  live(): Operation[] {
    return this.#jobs.filter(isLive).map(({ operation }) => operation);
  }

  async find(id: string): Promise<Operation | undefined> {
    return this.#job(id)?.operation;
  }

  async outcome({ id, status, summary }: Operation): Promise<ToolResult | undefined> {
    const { answer, error } = this.#job(id) as Job;
    if (error) throw new CounterfoilError(error.code, error.message, error);
    if (status === "cancelled") throw new CounterfoilError("cancelled", `${summary} (${id}) was cancelled.`);
    if (status !== "unknown") return answer;
    const message = `${summary} (${id}) was interrupted, and was not run again. Check what it did before asking again.`;
    throw new CounterfoilError("outcome_unknown", message);
  }

  async continue(operation: Operation, input: Json | undefined): Promise<void> {
    const job = this.#job(operation.id) as Job;
    Object.assign(operation, { status: "running", owner: "daemon", token: undefined, wants: undefined });
    job.continued = { state: job.continued?.state ?? null, input };
    this.#run(job);
  }

  async cancel(operation: Operation): Promise<void> {
    await this.#interrupt(this.#job(operation.id) as Job);
    // It may have finished in spite of the signal.
    if (isLive({ operation })) Object.assign(operation, { status: "cancelled", owner: "daemon", token: undefined });
    await this.#save();
    this.onChange?.();
  }

  #job(id: string): Job | undefined {
    return this.#jobs.find(({ operation }) => operation.id === id);
  }

  #interrupt(job: Job): Promise<void> | undefined {
    const running = this.#running.get(job);
    running?.controller.abort();
    return running?.ended;
  }

  #run(job: Job): void {
    const controller = new AbortController();
    const ended = this.#work(job, controller.signal).finally(() => {
      if (this.#running.get(job)?.controller === controller) this.#running.delete(job);
      this.onChange?.();
    });
    this.#running.set(job, { controller, ended });
  }

  async #work(job: Job, signal: AbortSignal): Promise<void> {
    const { operation, continued } = job;
    const scope: JobScope = { continued, progress: (progress) => Object.assign(operation, { progress }) };
    try {
      await this.#save();
      const answer = await this.#perform(job, { actor: operation.actor, signal }, scope);
      const { handOver, receipt, ...rest } = answer as ToolResult;
      if (handOver) {
        const token = toHex(crypto.getRandomValues(new Uint8Array(6)));
        job.continued = { state: handOver.state };
        Object.assign(operation, { status: "waiting", owner: handOver.owner, token, wants: rest.data });
      } else {
        job.answer = { ...rest, receipt: briefReceipt(receipt), presentedBy: job.entry };
        Object.assign(operation, { status: "completed", step: receipt?.sequence });
      }
    } catch (error) {
      if (signal.aborted) return;
      job.error = failed(error).error;
      operation.status = "failed";
    }
    operation.progress = undefined;
    // If this is lost, the next daemon finds the job interrupted, and its replay policy applies.
    await this.#save().catch(() => {});
  }

  async #save(): Promise<void> {
    const surplus = new Set(this.#jobs.filter((job) => !isLive(job)).slice(0, -KEPT_AFTER_ENDING));
    this.#jobs = this.#jobs.filter((job) => !surplus.has(job));
    // Prunes and exports must work on a full disk, and exports in any safe mode.
    await this.#store.set(STORED_AS, JSON.stringify({ jobs: this.#jobs })).catch((error) => {
      if (!isDiskFull(error) && this.#vault.mode !== "safe_mode") throw error;
    });
  }
}

const isLive = ({ operation }: Pick<Job, "operation">): boolean =>
  operation.status === "running" || operation.status === "waiting";
