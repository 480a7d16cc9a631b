import type { Admitted, Intent, Kernel, RunEnding } from "../core/kernel.ts";
import type { CounterfoilError } from "../errors/error.ts";
import { failure } from "../errors/failure.ts";
import type { Clock, Entropy, OpenStore, Platform, Signer } from "../ports.ts";
import type { Actor, Answer, Entry } from "../protocol/entry.ts";
import { fromHex, toHex } from "../protocol/hex.ts";
import { type Bytes, decodeJson, type Hash, type Json, type JsonObject, utf8 } from "../protocol/json.ts";
import { strictJson } from "../protocol/strict-json.ts";
import type { Layout, Widget } from "../protocol/widgets.ts";
import { SANDBOX_VERSION } from "../sandbox/index.ts";
import { Approvals, type ChangeDetail, type RecordedChange } from "./approvals.ts";
import { blobReader, type ReadBlob } from "./blobs.ts";
import { Executor, type Remarks } from "./executor.ts";
import { type Draft, Journal } from "./journal.ts";
import { LiveEffects, type World } from "./live-effects.ts";
import { Queues } from "./queues.ts";
import { type Recovered, readEntry } from "./recover.ts";
import type { Service, Services } from "./service.ts";
import { answerOf, errorIn, type Step } from "./step.ts";

const DEFAULT_DEADLINE_MS = 120_000;

export type Ports = {
  store: OpenStore;
  signer: Signer;
  platform: Platform;
  clock: Clock;
  entropy: Entropy;
  services: Services;
};

/** An intent as a caller gives it. The pipeline adds its time and seed when its turn comes. */
export type Request = Omit<Intent, "time" | "seed"> & {
  signal?: AbortSignal;
  deadlineMs?: number;
  /** The payload comes from the log, so there is nothing left in it to conceal. */
  concealed?: true;
};

type Committed = Draft & Remarks & { thrown?: CounterfoilError };
type Turn = Committed | { repeat: number };

/** The one path from an intent to the state, the network and the log. */
export class Pipeline implements World {
  readonly kernel: Kernel;
  readonly clock: Clock;
  readonly readBlob: ReadBlob;
  readonly journal: Journal;
  readonly approvals: Approvals;
  readonly queues: Queues = new Queues();
  readonly #ports: Ports;
  readonly #executor: Executor;
  readonly #services = new Map<Services[string], Promise<Service>>();
  readonly #layouts = new Map<string, Layout>();

  constructor(recovered: Recovered, ports: Ports) {
    this.kernel = recovered.kernel;
    this.clock = ports.clock;
    this.readBlob = blobReader(ports.store, ports.platform);
    this.journal = new Journal(recovered, ports.store, ports.signer, ports.clock);
    this.approvals = new Approvals(this.kernel);
    this.#ports = ports;
    this.#executor = new Executor(this.kernel, ports.platform, ports.signer.publicKey, this.readBlob);
  }

  /** Runs one intent. Resolves once its entry is durable. */
  async run(request: Request): Promise<Step> {
    const { actor, idempotencyKey } = request;
    const sameKey =
      idempotencyKey === undefined ? undefined : JSON.stringify(["key", actor.role, actor.name, idempotencyKey]);
    const turn = await this.queues.inTurn(sameKey, () => this.#takeTurn(request));
    if ("repeat" in turn) return this.stepAt(turn.repeat);
    await turn.durable;
    return this.#report(
      turn.entry,
      turn.entry.receipt.dappId === null && turn.answer ? turn.answer : turn.entry.outcome,
      turn,
    );
  }

  /** Tells a caller again how an earlier step ended. */
  async stepAt(sequence: number): Promise<Step> {
    await this.journal.flushed();
    const entry = await readEntry(this.#ports.store, sequence);
    if (!entry) throw failure("not_found", { what: `step ${sequence}` });
    return this.#report(entry, await answerOf(entry, this.readBlob), {});
  }

  /** Waits in the intent's queue, and leaves it at commit. */
  async #takeTurn(request: Request): Promise<Turn> {
    const service = this.#offers(request.action) ? await this.service(request.action) : undefined;
    for (;;) {
      const queue = this.#queueOf(request, service);
      // An install that commits during the wait can give the action to another dApp, and so to another queue.
      const turn = await this.queues.inTurn<Turn | false>(
        queue,
        () => queue === this.#queueOf(request, service) && this.#step(request, service),
      );
      if (turn) return turn;
    }
  }

  async #step(
    { signal, deadlineMs = DEFAULT_DEADLINE_MS, concealed, ...request }: Request,
    service?: Service,
  ): Promise<Turn> {
    if (this.journal.failure) throw this.journal.failure;
    if (signal?.aborted) throw failure("cancelled");
    let intent = this.#stamp(service?.conceal && !concealed ? await this.#conceal(request, service) : request);
    let admitted = this.kernel.admit(intent);

    let retried: ChangeDetail | undefined;
    const approval = "run" in admitted && this.approvals.retriedBy(intent.actor, admitted.digest, intent.time);
    if (approval) {
      this.kernel.discard((admitted as Admitted).run);
      retried = decodeJson<ChangeDetail>(await this.readBlob(approval.change.detail));
      intent = { ...intent, time: retried.intent.time, seed: retried.intent.seed };
      admitted = this.kernel.admit(intent);
    }
    if ("repeat" in admitted) return admitted;

    const { run } = admitted;
    try {
      if (admitted.route === "service" && !service) throw failure("unknown_action", { action: intent.action });
      const effects = new LiveEffects(this, intent, admitted, { ms: deadlineMs, signal }, retried);
      return await this.#executor.execute(admitted, intent, effects, (ending, remarks) => {
        return { ...this.#commit(run, intent.action, ending), ...remarks, thrown: effects.thrown };
      });
    } catch (error) {
      this.kernel.discard(run);
      throw error;
    }
  }

  #commit(run: number, action: string, ending: RunEnding): Draft {
    const draft = this.journal.commit(run, ending);
    this.#executor.programs.notice(action);
    this.approvals.notice(action);
    return draft;
  }

  #report(entry: Entry, given: Answer, { thrown, stack, console = [] }: Partial<Committed>): Step {
    const { receipt, outcome } = entry;
    const answer = "error" in outcome && outcome.error.code === "aborted" ? outcome : given;
    const error = errorIn(entry, answer);
    if (!error) {
      const { result } = answer as { result: Json };
      return { result, receipt, widgets: outcome.widgets, layout: this.#layout(outcome.widgets), entry, console };
    }
    if (thrown?.code === error.code && thrown.cause !== undefined) error.cause = thrown.cause;
    if (stack !== undefined || console.length > 0) error.diagnostics = { stack, console };
    error.receipt = receipt;
    throw error;
  }

  #layout(widgets: Widget[]): Layout {
    const regions = widgets.map(({ region }) => region).join();
    const layout = this.#layouts.get(regions) ?? this.kernel.layout(widgets);
    if (widgets.length <= 4) this.#layouts.set(regions, layout);
    return layout;
  }

  #queueOf({ action, payload, actor }: Request, service?: Service): string | undefined {
    if (service) {
      const queue = service.queue?.({ action, request: payload as Json, actor });
      return queue && `service ${queue}`;
    }
    // A revoke does not wait, so that it can stop a run that is under way.
    const target = payload as { manifest?: { id?: string }; dappId?: string } | null;
    const changesDApp = action === "system.install" || action === "system.uninstall" || action === "system.grant";
    const dappId = changesDApp ? (target?.manifest?.id ?? target?.dappId) : this.ownerOf(action);
    return typeof dappId === "string" ? `dapp ${dappId}` : undefined;
  }

  #stamp(request: Request): Intent {
    return { ...request, time: this.clock(), seed: toHex(this.#ports.entropy(16)) };
  }

  /** The fingerprint lets a repeat be recognised, and is keyed so that it tells nothing of what was concealed. */
  async #conceal(request: Request, service: Service): Promise<Request> {
    const given = strictJson({ payload: request.payload });
    const payload = await service.conceal?.({
      action: request.action,
      request: request.payload as Json,
      actor: request.actor,
    });
    if (request.idempotencyKey === undefined && JSON.stringify({ payload }) === given) return request;
    const { signer, platform } = this.#ports;
    const keyed = await signer.sign(
      fromHex(this.kernel.digest(["fingerprint", this.kernel.digest(JSON.parse(given))])),
    );
    return { ...request, payload, fingerprint: await platform.sha256(utf8(toHex(keyed))) };
  }

  #offers(action: string): boolean {
    return Object.hasOwn(this.#ports.services, action);
  }

  service(action: string): Promise<Service> | undefined {
    const load = this.#offers(action) ? this.#ports.services[action] : undefined;
    if (!load) return undefined;
    const service = this.#services.get(load) ?? Promise.resolve(load());
    this.#services.set(load, service);
    return service;
  }

  async putBlob(bytes: Bytes): Promise<{ hash: Hash; stored: Promise<void> }> {
    const hash = await this.#ports.platform.sha256(bytes);
    const stored = this.#ports.store.putBlob(hash, bytes).catch((error) => Promise.reject(this.journal.fail(error)));
    return { hash, stored };
  }

  /** Makes a dApp's source durable, so that an install can name it. */
  async storeSource(source: string): Promise<Hash> {
    const { hash, stored } = await this.putBlob(utf8(source));
    await stored;
    return hash;
  }

  ownerOf(action: string): string | undefined {
    return this.#executor.programs.ownerOf(action);
  }

  async writeAhead(change: RecordedChange, actor: Actor): Promise<number> {
    const admit = (action: string): Admitted =>
      this.kernel.admit(this.#stamp({ action, payload: change, actor, internal: true })) as Admitted;
    const dispatch = admit("system.dispatched");
    if (dispatch.refusal) this.kernel.discard(dispatch.run);
    const action = dispatch.refusal ? "system.ask" : "system.dispatched";
    const { entry, durable } = this.#commit((dispatch.refusal ? admit(action) : dispatch).run, action, {
      sandbox: SANDBOX_VERSION,
    });
    await durable;
    if (!dispatch.refusal) return entry.receipt.sequence;
    const { id, expires } = (entry.outcome as { result: JsonObject }).result;
    throw failure("approval_required", { id, expires, summary: change.summary, origin: change.origin });
  }

  async close(): Promise<void> {
    const closing = [...this.#services.values()].map(async (service) => (await service).close?.());
    await Promise.allSettled(closing);
    await this.journal.close();
  }
}
