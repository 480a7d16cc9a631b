import type { Awaitable } from "../../base/ports.ts";
import type { Actor } from "../../base/values/entry.ts";
import type { Bytes, Hash, Json, JsonObject } from "../../base/values/json.ts";
import type { Decision, Permits, ToolCall } from "../../base/values/records.ts";

/** Trusted host code that touches the world. A step reaches it directly, and a dApp through `ctx`. */
export interface Service {
  /** Its answers may hold any JSON number, and so may a direct call's request, which it gets packed. */
  takesAnyJson?: true;
  /** The queue in which a direct call waits until it commits. Calls with none overlap freely. */
  queue?(call: ServiceCall): string | undefined;
  /** Returns the payload to record in place of the caller's, with what must stay out of the log swapped for handles. */
  conceal?(call: ServiceCall): Awaitable<Json>;
  /** Throws a `CounterfoilError` made by `failure` to answer with an error. Settles soon after the scope's signal fires. */
  perform(call: ServiceCall, scope: EffectScope): Promise<Json>;
  close?(): Awaitable<void>;
}

/** By action. Each is loaded on first use, and actions that share a loader share a service. */
export type Services = Record<string, () => Awaitable<Service>>;

export type ServiceCall = {
  action: string;
  request: Json;
  actor: Actor;
  /** Set when a dApp is calling. Its calls go one at a time, in its own queue. */
  dappId?: string;
  connection?: ClientWindow;
};

/** One of several windows of one actor. It is no part of the intent, so a repeat from another window is the same call. */
export type ClientWindow = { id: string; closed: AbortSignal; onProgress?(progress: JsonObject): void };

/** What the pipeline lends a service for one effect. */
export interface EffectScope {
  /** Fires at the run's deadline, with a `timeout` failure as its reason, or with `cancelled`. */
  readonly signal: AbortSignal;
  /** The run's start, and a seed for this effect. An approved retry gets the same two, so it can make the same request. */
  readonly time: number;
  readonly seed: string;
  /** When this effect is the retry of one that asked for approval, with the same request: the `detail` of that change. */
  readonly approved?: JsonObject;
  /** Whether the caller may mean another page than the one which that change came from, since its call names none. */
  readonly mayHaveMoved?: boolean;

  /** Seals bytes as a blob, which is durable before the entry is. */
  keep(bytes: Bytes): Awaitable<Hash>;
  /** Seals a record beside the answer, from which a verifier can derive it again. The last call wins. */
  trace(record: Json): void;
  /** What the origin policy allows this caller at a URL. */
  permits(url: URL): Permits;
  /** What the permits decide for this caller, now. A denial is thrown. */
  decide(call: ToolCall): Exclude<Decision, "deny">;
  /** Records that the caller is about to read a logged-in answer from there, which restricts an agent from then on. */
  noteLogin(url: URL): Promise<void>;
  /**
   * Writes ahead a change to the world. Resolves once its `system.dispatched` step is durable, and only then may the
   * first byte leave. With no standing grant and no approval of this digest, it rejects with `approval_required`,
   * and in a retry that has strayed from its approval, with `approval_stale`. Either ends the run.
   */
  dispatch(change: Change): Promise<Dispatched>;
}

export type Dispatched = {
  /** Records that no byte of the change left after all, so that its run can be tried again with the same key. */
  neverLeft(): void;
};

export type Change = {
  /** SHA-256 of the exact request, with secrets by name. */
  digest: Hash;
  /** Where it goes, for the origin policy. Without one, only the caller's capability or an approval covers it. */
  url?: URL;
  /** Whether it needs an approval whatever is granted. */
  needsApproval?: boolean;
  /** The tool that is called, for the permits. */
  permit?: ToolCall;
  /** What `vault.approvals()` shows as its `request`, packed. */
  request?: Json;
  /** One line for the log, such as `POST https://example.org/save`. */
  summary: string;
  /** Sealed as a blob: what the operator reviews, and what the service needs to send it later. Holds no secret. */
  detail: JsonObject;
};
