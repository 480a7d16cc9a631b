import type { CounterfoilError } from "../base/errors/error.ts";
import { readLog, type StepRange } from "../base/log-entries.ts";
import type { Entry, Receipt } from "../base/values/entry.ts";
import { type Bytes, decodeJson, type Hash, type Json } from "../base/values/json.ts";
import type { DApp, InstalledDApp, Limits } from "../base/values/manifest.ts";
import type { Allowance, AllowOptions, Decision, Permit } from "../base/values/records.ts";
import { type Destination, Exporter, type ExportOptions } from "../proof/export/exporter.ts";
import { type Checkpoint, signCheckpoint } from "../proof/history/checkpoint.ts";
import type { Exported } from "../proof/history/export-writer.ts";
import { type Pruned, prune } from "../proof/history/prune.ts";
import type { Report } from "../proof/verify/report.ts";
import { type VerifyOptions, verifyHistory } from "../proof/verify/verify.ts";
import { checkDApp } from "../runtime/dapps/index.ts";
import { allowances } from "../runtime/pipeline/allowances.ts";
import type { Approval } from "../runtime/pipeline/approvals.ts";
import type { Pipeline, Ports } from "../runtime/pipeline/pipeline.ts";
import type { Step } from "../runtime/pipeline/step.ts";
import { REDERIVATIONS } from "../web/rederivations.ts";
import { owedSteps, UNFINISHED_REPAIR } from "./finish-repair.ts";
import { Lifecycle } from "./lifecycle.ts";
import {
  defined,
  type Grantee,
  grantPayload,
  type InstallOptions,
  installTermsOf,
  originAndPath,
  type RunOptions,
  requestOf,
  runSettingsOf,
} from "./options.ts";
import { resume } from "./resume.ts";
import type { CatchUp } from "./resumer.ts";
import type { Said } from "./say/say.ts";

export type { Allowance, AllowOptions, Grantee, InstallOptions, RunOptions };

/** An identity, its state and its log. Everything that changes it is a step, and `run` takes them all. */
export class Vault {
  /** What opening set right and the operator should hear of. */
  readonly notices: string[];
  readonly #lifecycle: Lifecycle;
  readonly #ports: Ports;

  /** @internal Use `openVault`. */
  constructor(pipeline: Pipeline, ports: Ports, readOnly?: CounterfoilError, catchUp?: CatchUp) {
    this.notices = [...ports.store.notices];
    this.#lifecycle = new Lifecycle(pipeline, ports, readOnly, catchUp);
    this.#ports = ports;
  }

  /** The Ed25519 key that signs every receipt, as hex. A verifier pins it. */
  get publicKey(): string {
    return this.#ports.signer.publicKey;
  }

  /** The number of durable steps. */
  get length(): number {
    return (this.#pipeline.journal.head?.sequence ?? -1) + 1;
  }

  /** Only an `open` vault takes steps. All but a `closed` one can be read, verified and exported. */
  get mode(): "open" | "read_only" | "safe_mode" | "closed" {
    return this.#lifecycle.mode;
  }

  /**
   * Runs any action, and resolves once its entry is durable. A refusal or a failure rejects with a `CounterfoilError`.
   * @example const { result, receipt } = await vault.run("notes.add", { text: "Buy stamps" });
   */
  run<Result = Json>(action: string, payload: unknown = {}, options: RunOptions = {}): Promise<Step<Result>> {
    return this.#lifecycle.whileOpen(() => this.#pipeline.run(requestOf(action, payload, options))) as Promise<
      Step<Result>
    >;
  }

  /**
   * Runs the intent that a text asks for. A guess that would write is returned, for the caller to confirm.
   * @example const said = await vault.say("send 5 to Alice");
   */
  async say(text: string, options?: RunOptions): Promise<Said> {
    return (await import("./say/say.ts")).say(this, text, options);
  }

  /**
   * Installs a dApp, or upgrades the one with its id.
   * @example await vault.install({ manifest, source }, { grant: true });
   */
  install(dapp: DApp, options: InstallOptions = {}): Promise<Step> {
    return this.#lifecycle.whileOpen(async () => {
      const { terms, caller } = installTermsOf(options);
      const limitsFor = (id: string): Limits | undefined =>
        terms.limits ?? this.#pipeline.kernel.state.dapp(id)?.limits;
      const { manifest, source } = await checkDApp(dapp, this.#ports.platform, limitsFor);
      const sourceHash = await this.#pipeline.storeSource(source);
      return this.#pipeline.run({ action: "system.install", payload: { manifest, sourceHash, ...terms }, ...caller });
    });
  }

  /**
   * Removes a dApp. Its storage stays, and a later install with the same id finds it.
   * @example await vault.uninstall("tally");
   */
  uninstall(dappId: string, options?: RunOptions): Promise<Step> {
    return this.run("system.uninstall", { dappId }, options);
  }

  /**
   * Without a list, grants all that the dApp declares.
   * @example await vault.grant("wallet", ["wallet.mint"]);
   */
  grant(grantee: Grantee, capabilities?: string[], options?: RunOptions): Promise<Step> {
    return this.run("system.grant", grantPayload(grantee, capabilities), options);
  }

  /**
   * Without a list, revokes all. It takes effect at once, and a run under way ends as `aborted`.
   * @example await vault.revoke("wallet", ["wallet.send"]);
   */
  revoke(grantee: Grantee, capabilities?: string[], options?: RunOptions): Promise<Step> {
    return this.run("system.revoke", grantPayload(grantee, capabilities), options);
  }

  /**
   * Opens an origin for reading, even a private one, and with `submit` for POSTs too. A path in it narrows the allowance.
   * @example await vault.allow("http://127.0.0.1:8000", { submit: true });
   */
  async allow(
    origin: string,
    { submit, agent, expires, path, ...options }: AllowOptions & RunOptions = {},
  ): Promise<Step> {
    return this.run("system.allow", defined({ ...originAndPath(origin, path), submit, agent, expires }), options);
  }

  /**
   * Removes an origin's allowances, or only those for that path or agent. With `exact`, only the one that has just those.
   * @example await vault.disallow("http://127.0.0.1:8000");
   */
  async disallow(
    origin: string,
    { agent, path, exact, ...options }: Pick<AllowOptions, "path" | "agent"> & { exact?: boolean } & RunOptions = {},
  ): Promise<Step> {
    return this.run(
      "system.disallow",
      defined({ ...originAndPath(origin, path), agent, exact: exact || undefined }),
      options,
    );
  }

  /**
   * Decides calls to `service.NAME`, or to another server's tools as `SERVER` or `SERVER.TOOL`. The most specific permit wins.
   * @example await vault.permit("service.charge", "allow", { agent: "scout", expires: Date.now() + 3_600_000 });
   */
  async permit(
    target: string,
    decision: Decision,
    { agent, expires, ...options }: Pick<AllowOptions, "agent" | "expires"> & RunOptions = {},
  ): Promise<Step> {
    const [server, tool] = target.split(/\.(.*)/s);
    return this.run("system.permit", defined({ server, tool, decision, agent, expires }), options);
  }

  /**
   * The permits that have not expired.
   * @example const denied = vault.permits().filter(({ decision }) => decision === "deny");
   */
  permits(): Permit[] {
    const { kernel, time, clock } = this.#pipeline;
    const permits = kernel.state.permits().map((permit) => time.withClockExpiry(permit));
    return permits.filter(({ expires }) => expires === undefined || expires > clock());
  }

  /**
   * Sets how long later requests wait for a decision, and later approvals for their caller. It is a day at first.
   * @example await vault.setApprovalLifetime(4 * 24 * 60 * 60 * 1000);
   */
  setApprovalLifetime(ms: number, options?: RunOptions): Promise<Step> {
    return this.run("system.lifetime", { ms }, options);
  }

  /**
   * Lets an agent compose URLs to any public origin again, until it next reads a logged-in page.
   * @example await vault.unrestrict("scout");
   */
  unrestrict(agent: string, options?: RunOptions): Promise<Step> {
    return this.run("system.unrestrict", { agent }, options);
  }

  /**
   * Lets the one request that an `approval_required` error names be sent, once.
   * @example await vault.approve(id, { reason: "Checked the amount" });
   */
  approve(id: string, { reason, ...options }: RunOptions & { reason?: string } = {}): Promise<Step> {
    return this.run("system.approve", defined({ id, reason }), options);
  }

  /**
   * Refuses a request that is waiting for approval.
   * @example await vault.reject(id, { reason: "Wrong account" });
   */
  reject(id: string, { reason, ...options }: RunOptions & { reason?: string } = {}): Promise<Step> {
    return this.run("system.reject", defined({ id, reason }), options);
  }

  /**
   * Takes up the run that an approval was asked for. It happens once, and later calls return its outcome.
   * @example const { result } = await vault.resume(id);
   */
  async resume(id: string, options: RunOptions = {}): Promise<Step> {
    const { idempotencyKey: _, ...caller } = runSettingsOf(options);
    return this.#lifecycle.whileOpen(() => resume(this.#pipeline, this.#ports.store, id, caller));
  }

  /**
   * The approvals that are pending, or approved and not yet used.
   * @example for (const { id, change } of vault.approvals()) console.log(id, change.summary);
   */
  approvals(): Approval[] {
    return this.#pipeline.approvals.live(this.#pipeline.clock());
  }

  /**
   * One approval, whatever became of it.
   * @example const used = vault.approval(id)?.status === "used";
   */
  approval(id: string): Approval | undefined {
    return this.#pipeline.approvals.get(id);
  }

  /**
   * The installed dApps, with their grants.
   * @example const ids = vault.dapps().map(({ manifest }) => manifest.id);
   */
  dapps(): (InstalledDApp & { granted: string[] })[] {
    const { state } = this.#pipeline.kernel;
    return state.dapps().map((dapp) => ({ ...dapp, granted: state.dappGrants(dapp.manifest.id) }));
  }

  /**
   * The origins that `allow` has opened.
   * @example const writable = vault.allowances().filter(({ submit }) => submit);
   */
  allowances(): Allowance[] {
    return allowances(this.#pipeline);
  }

  /**
   * The agents that hold a grant, where `*` is every agent.
   * @example const readers = vault.agentGrants().filter(({ granted }) => granted.includes("evidence"));
   */
  agentGrants(): { agent: string; granted: string[] }[] {
    return this.#pipeline.kernel.state.grantedAgents();
  }

  /**
   * The agents that have read logged-in pages, and where. A URL that one composes to another origin needs approval.
   * @example const agents = vault.restrictions().map(({ agent }) => agent);
   */
  restrictions(): { agent: string; origins: string[] }[] {
    return this.#pipeline.kernel.state.restrictions();
  }

  /**
   * Durable entries in order, with both ends included.
   * @example for await (const { receipt } of vault.log({ from: 10 })) console.log(receipt.intent);
   */
  log({ from, to = this.length - 1 }: StepRange = {}): AsyncGenerator<Entry> {
    return readLog(this.#ports.store, { from, to: Math.min(to, this.length - 1) });
  }

  /**
   * Checks the whole history at all three levels, beside any steps that are running.
   * @example const { ok, failure } = await vault.verify({ checkpoint });
   */
  verify(options?: VerifyOptions): Promise<Report> {
    const { platform, store } = this.#ports;
    const source = { entries: store.entries.bind(store), blob: store.blob.bind(store), length: this.length };
    return this.#lifecycle.untilClosed(() =>
      verifyHistory(platform, REDERIVATIONS, () => ({ ...source, kind: "vault" }), options),
    );
  }

  /**
   * Runs one recorded step again, from the state before it, and changes nothing.
   * @example const { ok } = await vault.replay(receipt.sequence);
   */
  replay(sequence: number): Promise<Report> {
    return this.#lifecycle.untilClosed(async () => (await this.#exporter()).replay(sequence, REDERIVATIONS));
  }

  /**
   * Signs a note of the newest step. Kept elsewhere, it exposes a log that is later cut or rewritten.
   * @example const { note } = await vault.checkpoint();
   */
  checkpoint(): Promise<Checkpoint> {
    const { platform, signer } = this.#ports;
    return this.#lifecycle.whileOpen(() => signCheckpoint(platform, signer, this.#pipeline.journal.head as Receipt));
  }

  /**
   * Writes the history, or a range of it, as one file that anyone can verify. It never holds the private store.
   * @example await vault.export("audit.cfx", { from: 100, to: 250 });
   */
  export(destination: Destination, options?: ExportOptions): Promise<Exported> {
    return this.#lifecycle.untilClosed(async () => {
      const exported = await (await this.#exporter()).export(destination, options);
      const damage = this.#lifecycle.damage?.message;
      if (damage) return { ...exported, warning: `It ends at or before the last sound step. ${damage}` };
      const isOwing = (await owedSteps(this.#ports.store.private).catch(() => [])).length > 0;
      return isOwing ? { ...exported, warning: UNFINISHED_REPAIR } : exported;
    });
  }

  /**
   * Writes a proof of one step, which verifies alone and shows only the state that the step touched.
   * @example await vault.prove(receipt.sequence, "step.cfx");
   */
  prove(sequence: number, destination: Destination): Promise<Exported> {
    return this.#lifecycle.untilClosed(async () => (await this.#exporter()).prove(sequence, destination));
  }

  /**
   * Removes the blobs of steps before a sequence or a time, as a step. Code stays, and so does what is still needed.
   * Mail stays too, unless `mail` is set, since the vault may hold its only copy.
   * @example await vault.prune({ before: new Date("2027-01-01") });
   */
  async prune({ before, mail, ...options }: RunOptions & { before: number | Date; mail?: boolean }): Promise<Pruned> {
    const request = requestOf("system.prune", mail ? { mail: true } : {}, options);
    return this.#lifecycle.evenWhenFull((pipeline, underWay) =>
      prune(pipeline, this.#ports, before, request, underWay),
    );
  }

  /**
   * A blob that an entry names. Rejects with `blob_missing` if it was pruned.
   * @example const answers = await Promise.all(entry.input.effects.map(({ answer }) => vault.blob(answer)));
   */
  blob(hash: Hash): Promise<Bytes> {
    return this.#pipeline.readBlob(hash);
  }

  /**
   * Parses JSON text as the kernel reads it, refusing what `JSON.parse` would silently round or drop.
   * @example await vault.run("tally.add", vault.parseJson(body));
   */
  parseJson(text: string): Json {
    return decodeJson(this.#pipeline.kernel.canonicalText(text));
  }

  /**
   * Calls the listener with each entry as it becomes durable. Returns the function that stops that.
   * @example const stop = vault.subscribe(({ receipt }) => console.log(receipt.sequence));
   */
  subscribe(listener: (entry: Entry) => void): () => void {
    return this.#pipeline.journal.subscribe(listener);
  }

  /**
   * Waits for the steps that are under way, and gives up the vault.
   * @example await vault.close();
   */
  close(): Promise<void> {
    return this.#lifecycle.close();
  }

  get #pipeline(): Pipeline {
    return this.#lifecycle.pipeline;
  }

  async #exporter(): Promise<Exporter> {
    const { platform, signer } = this.#ports;
    const newest = this.#pipeline.journal.head;
    const signs = newest && this.#lifecycle.canSign;
    return new Exporter(this.#ports, this.length, signs ? await signCheckpoint(platform, signer, newest) : undefined);
  }
}
