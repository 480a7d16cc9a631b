import type { Bound } from "../../base/bound.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Clock, CreateFile, DerivedIndex, Entropy, OpenStore, Platform, Signer } from "../../base/ports.ts";
import { strictJson } from "../../base/strict-json.ts";
import type { Actor } from "../../base/values/entry.ts";
import { toHex } from "../../base/values/hex.ts";
import { type Hash, type Json, type JsonObject, utf8 } from "../../base/values/json.ts";
import {
  type Admission,
  type Admitted,
  type Kernel,
  type RunEnding,
  type StampedIntent,
  SYSTEM_SPACE,
} from "../kernel/kernel.ts";
import { SANDBOX_VERSION } from "../sandbox/index.ts";
import { type Approval, Approvals, isOpen, type RecordedChange } from "./approvals.ts";
import { Blobs, type ReadBlob } from "./blobs.ts";
import { Executor } from "./executor.ts";
import { type CommittedEntry, Journal } from "./journal.ts";
import { type EffectPorts, LiveEffects } from "./live-effects.ts";
import { Pacer } from "./pacer.ts";
import { Queues } from "./queues.ts";
import { type Recovered, readEntry } from "./recover.ts";
import { Retry } from "./retry.ts";
import type { ClientWindow, Service, Services } from "./service.ts";
import { notOffered, ServiceHost } from "./service-host.ts";
import { answerOf, Reporter, type RunDetails, type Step } from "./step.ts";
import { NO_TRACER, type Tracer } from "./tracer.ts";
import { type Sent, unrecorded } from "./unrecorded.ts";
import { VaultClock } from "./vault-clock.ts";

const DEFAULT_DEADLINE_MS = 120_000;
/** The kernel's limit, met here first so that a huge payload is neither copied nor given to the kernel. */
const PAYLOAD: Bound = { what: "The payload", limit: 4 << 20 };
const LONGEST_NAME = 1024;

/** A revoke is not among these, so that it can stop a run that is under way. */
const WAIT_IN_DAPP_QUEUE = new Set(["system.install", "system.uninstall", "system.grant"]);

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

/** An intent as a caller gives it. The pipeline adds its time and seed when its turn comes. */
export type IntentRequest<Payload = unknown> = Omit<
  StampedIntent,
  "payload" | "time" | "seed" | "rules" | "retries"
> & {
  payload: Payload;
  signal?: AbortSignal;
  deadlineMs?: number;
  connection?: ClientWindow;
  /** The payload comes from the log, so there is nothing left in it to conceal. */
  concealed?: true;
  /** The id of the approval that the caller takes up by name. */
  resumes?: string;
};

type Turn = (CommittedEntry & { remarks: RunDetails; sent?: Sent[] }) | { repeat: number } | { underKey: string };

/** The one path from an intent to the state, the network and the log. */
export class Pipeline implements EffectPorts {
  readonly kernel: Kernel;
  readonly time: VaultClock;
  readonly clock: Clock;
  readonly journal: Journal;
  readonly blobs: Blobs;
  readonly readBlob: ReadBlob;
  readonly services: ServiceHost;
  readonly tracer: Tracer;
  readonly approvals: Approvals;
  readonly queues: Queues = new Queues();
  readonly #ports: Ports;
  readonly #executor: Executor;
  readonly #reporter: Reporter;
  readonly #pacer: Pacer;
  /** What each run that is under way has written ahead, by its seed and digest. */
  readonly #sent = new Map<string, Sent[]>();

  constructor(recovered: Recovered, ports: Ports) {
    const { store, signer, platform } = ports;
    this.kernel = recovered.kernel;
    this.time = new VaultClock(ports.clock, this.kernel, recovered.head?.receipt.timestamp);
    this.clock = this.time.now;
    this.journal = new Journal(recovered, store, signer, this.clock);
    this.blobs = new Blobs(store, platform, (cause) => this.journal.fail(cause));
    this.readBlob = this.blobs.read;
    this.services = new ServiceHost(ports.services, this.kernel, signer);
    this.tracer = ports.tracer ?? NO_TRACER;
    this.approvals = new Approvals(this.kernel, this.time);
    this.#ports = ports;
    this.#executor = new Executor(this.kernel, platform, signer.publicKey, this.readBlob);
    this.#reporter = new Reporter(this.kernel);
    this.#pacer = Pacer.of(platform);
  }

  /** Runs one intent. Resolves once its entry is durable. */
  run(request: IntentRequest): Promise<Step> {
    return this.tracer.step(() => this.#run(request));
  }

  /** Tells a caller again how an earlier step ended. */
  async stepAt(sequence: number): Promise<Step> {
    await this.journal.flushed();
    const entry = await readEntry(this.#ports.store, sequence);
    if (!entry) throw failure("not_found", { what: `step ${sequence}` });
    return this.#reporter.report(entry, { answer: await answerOf(entry, this.readBlob) });
  }

  /** Takes the `system.dispatched` step for a change, or asks the operator if nothing covers it. */
  async writeAhead(change: RecordedChange, actor: Actor, history: () => Partial<RecordedChange>): Promise<number> {
    const intent = this.#stamp({ action: "system.dispatched", payload: change, actor, internal: true });
    const { run, refusal } = this.kernel.admit(intent) as Admitted;
    if (!refusal) {
      const { entry, durable } = this.#commit(run, { sandbox: SANDBOX_VERSION });
      await durable;
      const name = change.run.seed + change.run.digest;
      this.#sent.set(name, [
        ...(this.#sent.get(name) ?? []),
        { operation: entry.receipt.sequence, summary: change.summary },
      ]);
      return entry.receipt.sequence;
    }
    this.kernel.discard(run);
    const asked = await this.run({ action: "system.ask", payload: { ...change, ...history() }, actor, internal: true });
    const { id, expires } = asked.result as JsonObject;
    throw failure("approval_required", { id, expires, summary: change.summary, origin: change.origin });
  }

  async restrict(actor: Actor, origin: string): Promise<void> {
    if (actor.role === "operator") return;
    if (this.kernel.read<string[]>(SYSTEM_SPACE, `restriction/${actor.name}`)?.includes(origin)) return;
    await this.run({ action: "system.restrict", payload: { origin }, actor, internal: true });
  }

  /** Makes a dApp's source durable, so that an install can name it. */
  async storeSource(source: string): Promise<Hash> {
    const { hash, stored } = await this.blobs.put(utf8(source));
    await stored;
    return hash;
  }

  ownerOf(action: string): string | undefined {
    return this.#executor.programs.ownerOf(action);
  }

  /** The origins that are allowed by name. */
  allowances<Allowance extends { expires?: number }>(): Allowance[] {
    const stored = this.kernel.scan<Allowance[]>(SYSTEM_SPACE, { prefix: "origin/" });
    return stored.flatMap(({ value }) => value.map((allowance) => this.time.withClockExpiry(allowance)));
  }

  /** Dates the log past whatever has expired since its newest step, so that an earlier clock cannot revive it later. */
  async recordExpiries(): Promise<void> {
    const [since, now] = [this.journal.head?.timestamp ?? 0, this.clock()];
    const back = this.time.takeSetback();
    const expiring = [...this.approvals.live(since), ...this.allowances()];
    if (back > 0 || expiring.some(({ expires = Infinity }) => since < expires && expires <= now))
      this.#recordClock(back);
    await this.journal.flushed();
  }

  async close(): Promise<void> {
    await this.services.close();
    this.#ports.index?.close();
    await this.journal.close();
  }

  async #run(given: IntentRequest): Promise<Step> {
    checkNames(given);
    // A copy, since the caller may change the payload while the intent waits.
    const request: IntentRequest<Json> = {
      ...given,
      payload: JSON.parse(strictJson(given.payload, PAYLOAD, "payload")),
    };
    const turn = await this.queues.inTurn(keyQueueOf(request), () => this.#takeTurn(request), request.signal);
    if ("underKey" in turn) return this.#run({ ...request, idempotencyKey: turn.underKey });
    if ("repeat" in turn) return this.stepAt(turn.repeat);
    const { durable, sent } = turn;
    await (sent ? durable.catch((error) => Promise.reject(unrecorded(error, sent, this.journal))) : durable);
    return this.#reporter.report(turn.entry, turn.remarks);
  }

  /** Waits in the intent's queue, and leaves it at commit, before the entry is durable. */
  async #takeTurn(request: IntentRequest<Json>): Promise<Turn> {
    // A dApp that is older than a service's prefix keeps its actions.
    const loading = this.ownerOf(request.action) ? undefined : this.services.load(request.action);
    const service = loading && (await loading);
    for (;;) {
      const queue = this.#queueOf(request, service);
      // An install that commits during the wait can give the action to another dApp, and so to another queue.
      const step = (): Promise<Turn> | undefined =>
        queue === this.#queueOf(request, service) ? this.#step(request, service) : undefined;
      const turn = await this.queues.inTurn(queue, () => this.#pacer.pace(step), request.signal);
      if (turn) return turn;
    }
  }

  async #step(given: IntentRequest<Json>, service?: Service): Promise<Turn> {
    const { signal, deadlineMs, connection, concealed, resumes, ...request } = given;
    if (this.journal.failure) throw this.journal.failure;
    let intent = this.#stamp(
      service && !concealed ? await this.services.conceal(request, service, connection) : request,
    );
    let admitted = this.kernel.admit(intent);

    const approval = this.#approvalRetried(admitted, intent, resumes);
    // A retry that comes without its key still answers for that key, and so must wait in that key's queue.
    const underKey = approval && intent.idempotencyKey === undefined && this.approvals.keyFor(approval);
    if (underKey) return { underKey };
    const sources = { kernel: this.kernel, readBlob: this.readBlob, history: this.#ports.store };
    const retry = approval && (await Retry.load(sources, approval, intent.time));
    if (retry) {
      retry.isNamed = resumes !== undefined;
      intent = { ...intent, ...retry.inherited };
      admitted = this.kernel.admit(intent);
    }
    if ("repeat" in admitted) return admitted;

    const { run } = admitted;
    const name = intent.seed + admitted.digest;
    try {
      if (admitted.route === "service" && !service) throw notOffered(intent.action);
      const terms = { ms: deadlineMs ?? DEFAULT_DEADLINE_MS, signal, connection };
      const effects = new LiveEffects(this, intent, admitted, terms, retry);
      return await this.#executor.execute(admitted, intent, effects, (ending, remarks) => {
        return {
          ...this.#commit(run, ending),
          remarks: { ...remarks, cause: effects.cause },
          sent: this.#sent.get(name),
        };
      });
    } catch (error) {
      const sent = this.#sent.get(name) ?? [];
      // After a trap, nothing in the kernel's memory can be trusted.
      if (error instanceof WebAssembly.RuntimeError) throw unrecorded(this.journal.fail(error), sent, this.journal);
      this.kernel.discard(run);
      throw unrecorded(error, sent, this.journal);
    } finally {
      this.#sent.delete(name);
    }
  }

  /** If this same intent had stopped for an approval, drops the admission and returns that approval. */
  #approvalRetried(admitted: Admission, intent: StampedIntent, resumes?: string): Approval | undefined {
    if ("repeat" in admitted || admitted.route === "system") return undefined;
    const approval = resumes ? this.approvals.get(resumes) : this.approvals.retriedBy(intent, admitted);
    if (!approval) return undefined;
    this.kernel.discard(admitted.run);
    if (!resumes || isOpen(approval, intent.time)) return approval;
    throw failure("approval_closed", {
      id: resumes,
      status: approval.status === "approved" ? "expired" : approval.status,
    });
  }

  #commit(run: number, ending: RunEnding): CommittedEntry {
    const draft = this.journal.commit(run, ending);
    this.#executor.programs.notice(draft.entry.receipt.intent);
    this.approvals.notice(draft.entry);
    return draft;
  }

  #queueOf({ action, payload, actor, connection }: IntentRequest<Json>, service?: Service): string | undefined {
    if (service) {
      const queue = service.queue?.({ action, request: payload, actor, connection });
      return queue && `service ${queue}`;
    }
    const target = payload as { manifest?: { id?: string }; dappId?: string } | null;
    const dappId = WAIT_IN_DAPP_QUEUE.has(action) ? (target?.manifest?.id ?? target?.dappId) : this.ownerOf(action);
    return typeof dappId === "string" ? `dapp ${dappId}` : undefined;
  }

  #stamp(request: IntentRequest<Json>): StampedIntent {
    const time = this.clock();
    const back = this.time.takeSetback();
    if (back > 0) this.#recordClock(back);
    return { ...request, time, seed: toHex(this.#ports.entropy(16)) };
  }

  /** Commits at once, so that the next step's expiries are judged with it. That step reports any failure to append. */
  #recordClock(back: number): void {
    const intent = this.#stamp({
      action: "system.clock",
      payload: { back },
      actor: { role: "operator" },
      internal: true,
    });
    const { run } = this.kernel.admit(intent) as Admitted;
    this.#commit(run, { sandbox: SANDBOX_VERSION }).durable.catch(() => {});
  }
}

/** Calls that share an idempotency key go one at a time, so that the second finds the first's record. */
function keyQueueOf({ actor, idempotencyKey }: IntentRequest): string | undefined {
  return idempotencyKey === undefined ? undefined : `key ${JSON.stringify([actor?.role, actor?.name, idempotencyKey])}`;
}

/** The kernel has the exact limits. A name far past them is not copied, quoted in an error, or taken for a large payload. */
function checkNames({ action, actor, idempotencyKey }: IntentRequest): void {
  for (const [path, name] of Object.entries({ action, actor: actor?.name, idempotencyKey })) {
    if (name && name.length > LONGEST_NAME) throw failure("invalid_input", { path, problem: "is far too long" });
  }
}
