import { failure } from "../../base/errors/failure.ts";
import type { Clock, CreateFile, DerivedIndex, Entropy, OpenStore, Platform, Signer } from "../../base/ports.ts";
import { packJson } from "../../base/values/any-json.ts";
import { type Hash, type Json, utf8 } from "../../base/values/json.ts";
import type { Admitted, Kernel, RunEnding, StampedIntent } from "../kernel/kernel.ts";
import { admit } from "./admission.ts";
import { type Approval, Approvals } from "./approvals.ts";
import { Blobs, type ReadBlob } from "./blobs.ts";
import { ClockSteps } from "./clock-steps.ts";
import { Executor } from "./executor.ts";
import { checkedCopy, type IntentRequest } from "./intent-request.ts";
import { type CommittedEntry, Journal } from "./journal.ts";
import { LiveEffects } from "./live-effects.ts";
import { Pacer } from "./pacer.ts";
import { Queues } from "./queues.ts";
import { type Recovered, readEntry } from "./recover.ts";
import { Retry } from "./retry.ts";
import { Scheduler } from "./scheduler.ts";
import type { Service, Services } from "./service.ts";
import { notOffered, ServiceHost } from "./service-host.ts";
import { answerOf, Reporter, type RunDetails, type Step } from "./step.ts";
import { NO_TRACER, type Tracer } from "./tracer.ts";
import { VaultClock } from "./vault-clock.ts";
import { type Sent, unrecorded } from "./write-ahead.ts";

const DEFAULT_DEADLINE_MS = 120_000;

export type Ports = {
  store: OpenStore;
  signer: Signer;
  platform: Platform;
  clock: Clock;
  entropy: Entropy;
  createFile?: CreateFile;
  index?: DerivedIndex;
  services: Services;
  tracer?: Tracer;
};

/** An entry that has its place in the chain, with what its caller is to hear once it is durable. */
type Committed = CommittedEntry & { remarks: RunDetails; sent: Sent[] };

/** How a turn ends: with an entry, with the step that already answers the intent, or with a key to queue under instead. */
type Turn = Committed | { repeat: number } | { underKey: string };

/** The one path from an intent to the state, the network and the log. */
export class Pipeline {
  readonly kernel: Kernel;
  readonly time: VaultClock;
  readonly clock: Clock;
  readonly clockSteps: ClockSteps;
  readonly journal: Journal;
  readonly blobs: Blobs;
  readonly readBlob: ReadBlob;
  readonly services: ServiceHost;
  readonly tracer: Tracer;
  readonly approvals: Approvals;
  readonly queues: Queues = new Queues();
  readonly #ports: Ports;
  readonly #scheduler: Scheduler;
  readonly #executor: Executor;
  readonly #reporter: Reporter;

  constructor(recovered: Recovered, ports: Ports) {
    const { store, signer, platform } = ports;
    this.kernel = recovered.kernel;
    this.time = new VaultClock(ports.clock, this.kernel, recovered.head?.receipt.timestamp);
    this.clock = this.time.now;
    this.clockSteps = new ClockSteps(this, ports.entropy);
    this.journal = new Journal(recovered, store, signer, this.clock);
    this.blobs = new Blobs(store, platform, (cause) => this.journal.fail(cause));
    this.readBlob = this.blobs.read;
    this.services = new ServiceHost(ports.services, this.kernel, signer);
    this.tracer = ports.tracer ?? NO_TRACER;
    this.approvals = new Approvals(this.kernel, this.time);
    this.#ports = ports;
    this.#executor = new Executor(this.kernel, platform, signer.publicKey, this.readBlob);
    this.#scheduler = new Scheduler(this.queues, Pacer.of(platform), this.#executor.programs, this.services);
    this.#reporter = new Reporter(this.kernel);
  }

  /** Runs one intent. Resolves once its entry is durable. */
  run(request: IntentRequest): Promise<Step> {
    return this.tracer.step(() => this.#run(request));
  }

  async #run(given: IntentRequest): Promise<Step> {
    const request = checkedCopy(given);
    // The turn ends at commit, before the entry is durable, so that concurrent steps share a sync.
    const turn = await this.#scheduler.inTurn(request, (service) => this.#takeTurn(request, service));
    if ("underKey" in turn) return this.#run({ ...request, idempotencyKey: turn.underKey });
    if ("repeat" in turn) return this.stepAt(turn.repeat);
    await this.#durable(turn);
    return this.#reporter.report(turn.entry, turn.remarks);
  }

  /** Nothing may wait between admitting and executing: a refusal or a system rule must commit on the state that it saw. */
  async #takeTurn(request: IntentRequest<Json>, service?: Service): Promise<Turn> {
    if (this.journal.failure) throw this.journal.failure;
    const { signal, deadlineMs, connection, concealed, resumes, ...asked } = request;
    if (service?.takesAnyJson && !concealed) asked.payload = packJson(asked.payload);
    const recordable = service && !concealed ? await this.services.conceal(asked, service, connection) : asked;
    const intent = this.clockSteps.stamp(recordable);
    const admitted = admit(this, intent, resumes);
    if ("repeat" in admitted) return admitted;
    if ("retryOf" in admitted) return this.#retry(admitted.retryOf, intent, request, service);
    return await this.#execute(admitted, intent, request, service);
  }

  /** Runs an intent that had stopped for an approval again, with the earlier run's time, seed and effects. */
  async #retry(approval: Approval, asked: StampedIntent, request: IntentRequest, service?: Service): Promise<Turn> {
    // A retry that comes without its key still answers for that key, and so must wait in that key's queue.
    const underKey = asked.idempotencyKey === undefined && this.approvals.keyFor(approval);
    if (underKey) return { underKey };
    const sources = { kernel: this.kernel, readBlob: this.readBlob, history: this.#ports.store };
    const retry = await Retry.load(sources, approval, asked.time);
    retry.isNamed = request.resumes !== undefined;
    const intent = { ...asked, ...retry.inherited };
    const admitted = this.kernel.admit(intent);
    return "repeat" in admitted ? admitted : this.#execute(admitted, intent, request, service, retry);
  }

  /** Takes an admitted run through its effects to its commit. One that cannot get there is discarded. */
  async #execute(
    admitted: Admitted,
    intent: StampedIntent,
    { deadlineMs, signal, connection }: IntentRequest,
    service?: Service,
    retry?: Retry,
  ): Promise<Committed> {
    const deadline = { ms: deadlineMs ?? DEFAULT_DEADLINE_MS, signal, connection };
    const effects = new LiveEffects(this, intent, admitted, deadline, retry);
    try {
      if (admitted.route === "service" && !service) throw notOffered(intent.action);
      return await this.#executor.execute(admitted, intent, effects, (ending, remarks) => ({
        ...this.#commit(admitted.run, ending),
        remarks: { ...remarks, cause: effects.cause },
        sent: effects.sent,
      }));
    } catch (error) {
      throw unrecorded(this.#abandon(admitted.run, error), effects.sent, this.journal);
    }
  }

  #commit(run: number, ending: RunEnding): CommittedEntry {
    const committed = this.journal.commit(run, ending);
    this.#executor.programs.notice(committed.entry.receipt.intent);
    this.approvals.notice(committed.entry);
    return committed;
  }

  /** Gives up a run that threw, and returns the error for its caller. */
  #abandon(run: number, error: unknown): unknown {
    // After a trap, nothing in the kernel's memory can be trusted.
    if (error instanceof WebAssembly.RuntimeError) return this.journal.fail(error);
    this.kernel.discard(run);
    return error;
  }

  #durable({ durable, sent }: Committed): Promise<void> {
    return sent.length === 0
      ? durable
      : durable.catch((error) => Promise.reject(unrecorded(error, sent, this.journal)));
  }

  /** Tells a caller again how an earlier step ended. */
  async stepAt(sequence: number): Promise<Step> {
    await this.journal.flushed();
    const entry = await readEntry(this.#ports.store, sequence);
    if (!entry) throw failure("not_found", { what: `step ${sequence}` });
    return this.#reporter.report(entry, { answer: await answerOf(entry, this.readBlob) });
  }

  /** Makes a dApp's source durable, so that an install can name it. */
  async storeSource(source: string): Promise<Hash> {
    const { hash, stored } = await this.blobs.put(utf8(source));
    await stored;
    return hash;
  }

  async close(): Promise<void> {
    await this.services.close();
    this.#ports.index?.close();
    await this.journal.close();
  }
}
