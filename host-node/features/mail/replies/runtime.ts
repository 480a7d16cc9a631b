import type { Actor } from "../../../../host-shared/base/values/entry.ts";
import type { Json } from "../../../../host-shared/base/values/json.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import type { RoundView, StatusView } from "../../../../host-shared/features/mail/reply-views.ts";
import type { EffectScope, ServiceCall } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { Step } from "../../../../host-shared/runtime/pipeline/step.ts";
import type { RunOptions } from "../../../../host-shared/vault/vault.ts";
import { evidenceOf } from "../evidence/index.ts";
import { reconcile, send } from "./delivery.ts";
import { cleanDraftText } from "./draft.ts";
import { acceptFromAgent } from "./generators.ts";
import { ReplyLog } from "./reply-log.ts";
import { ReplyRounds } from "./rounds.ts";
import { checkMode, replyRulesOf } from "./rules.ts";
import { ReplyScheduler } from "./scheduler.ts";
import type { ArmInput, ModeInput } from "./schemas.ts";
import { RESTORED, type ReplyState, UNSENT } from "./state.ts";
import { performOwnStep, takeOwnStep } from "./steps.ts";
import { ARMED_MARK, READ_ROUND, type ReplyPorts } from "./switch.ts";
import { roundViews, statusView } from "./views.ts";

const ARMING_SYNC_MS = 5000;
const RETRY_MS = 1000;

/** The Reply Runtime, as the daemon and the catalog see it. */
export class ReplyRuntime {
  readonly #ports: ReplyPorts;
  readonly #rounds: ReplyRounds;
  #scheduler?: ReplyScheduler;
  #retry?: NodeJS.Timeout;

  static async open(ports: ReplyPorts): Promise<ReplyRuntime> {
    const { vault, store } = ports;
    return new ReplyRuntime(ports, new ReplyRounds(vault, await ReplyLog.open(vault, store), await evidenceOf(vault)));
  }

  private constructor(ports: ReplyPorts, rounds: ReplyRounds) {
    this.#ports = ports;
    this.#rounds = rounds;
  }

  get isArmed(): boolean {
    return this.#state.armed !== undefined;
  }

  /** An imported vault's log may end armed. The vault cannot reply, and is disarmed once it has its key. */
  get #state(): ReplyState {
    const { state, vault } = this.#rounds;
    return vault.mode === "read_only" ? { ...state, armed: undefined } : state;
  }

  /** A log that was repaired, restored or copied may lack sends. So it must be armed afresh. */
  async start(): Promise<void> {
    const { vault, store } = this.#ports;
    if (vault.mode !== "open") {
      // A vault whose disk was full resumes by itself.
      if (vault.mode === "safe_mode")
        this.#retry = setTimeout(() => this.start().catch(console.error), RETRY_MS).unref();
      return;
    }
    if (this.isArmed && (this.#rounds.log.hasLostSteps || !(await store.private.get(ARMED_MARK)))) {
      await this.disarm({}, "the log was repaired or moved");
    }
    if (this.isArmed && this.#state.isRestored) await this.disarm({}, RESTORED);
    this.#scheduler = new ReplyScheduler(this.#rounds, this.#ports);
  }

  async stop(): Promise<void> {
    clearTimeout(this.#retry);
    await this.#scheduler?.stop();
  }

  async perform(call: ServiceCall, scope: EffectScope): Promise<Json> {
    const rounds = this.#rounds;
    if (call.action === "reply.send") return send(rounds, this.#ports, call, scope);
    if (call.action !== READ_ROUND) return performOwnStep(call, scope);
    // The context holds the operator's instructions, which the evidence grant does not cover.
    if (call.actor.role === "agent" && call.actor.name !== rounds.rules.agent) throw failure("not_the_drafter");
    return { untrusted: true, ...(await rounds.inTurn(() => rounds.context(Object(call.request).round, ...UNSENT))) };
  }

  async arm(input: ArmInput, options: RunOptions): Promise<Step> {
    const { store, providers } = this.#ports;
    const rules = await replyRulesOf(input, await providers.accounts(), store.private);
    // Mail that is already on the server is old, whatever its date. What this does not reach is judged by its date.
    const sync = async (name: string | undefined, signal: AbortSignal): Promise<unknown> =>
      (await providers.loaded()).sync(name, signal, () => {});
    if (!this.#state.isRestored) await sync(undefined, AbortSignal.timeout(ARMING_SYNC_MS)).catch(() => {});
    // After a restore any of that mail may have been answered, so all of it must be read first.
    else
      for (const { source } of rules.accounts)
        await sync(source.split("/")[0], options.signal ?? new AbortController().signal);
    return this.#rounds.inTurn(async () => {
      if (this.isArmed) await this.#rounds.collect();
      const mark = (): Promise<null> => store.private.set(ARMED_MARK, "yes").then(() => null);
      return takeOwnStep(this.#rounds.vault, "reply.arm", rules, mark, options);
    });
  }

  disarm(options: RunOptions, why?: string): Promise<Step> {
    return this.#rounds.inTurn(async () => {
      const step = await takeOwnStep(this.#rounds.vault, "reply.disarm", { why }, undefined, options);
      if (!this.isArmed) await this.#ports.store.private.set(ARMED_MARK, undefined);
      return step;
    });
  }

  /** Shadow can be chosen before arming, and live only after. */
  changeMode(input: ModeInput, options: RunOptions): Promise<Step> {
    const check = (): null => {
      checkMode(input, this.#rounds.state.armed);
      return null;
    };
    return this.#rounds.inTurn(() => takeOwnStep(this.#rounds.vault, "reply.mode", input, check, options));
  }

  /** The new text has a new digest, and waits for approval even when the mode is live. */
  edit(id: string, given: string, options: RunOptions): Promise<Step> {
    const rounds = this.#rounds;
    const text = cleanDraftText(given);
    if (!text) throw failure("invalid_input", { path: "text", problem: "is empty" });
    return rounds.inTurn(async () => {
      const mode = rounds.state.mode === "shadow" ? "shadow" : "review";
      return rounds.prepare(await rounds.current(id, ...UNSENT, "failed"), { text, by: "the operator", mode }, options);
    });
  }

  acceptFromAgent(id: string, text: unknown, options: RunOptions & { actor: Actor }): Promise<Step> {
    return acceptFromAgent(this.#rounds, id, text, options);
  }

  reconcile(id: string, options: RunOptions): Promise<Step> {
    return reconcile(this.#rounds, this.#ports.providers, this.#rounds.round(id, "unknown"), options);
  }

  status(): StatusView {
    return statusView(this.#state);
  }

  /** The newest rounds, newest first. */
  list(limit: number): Promise<RoundView[]> {
    return roundViews(this.#rounds, this.#ports.providers, this.#rounds.state.rounds.slice(-limit).reverse());
  }

  async show(id: string): Promise<RoundView> {
    return (await roundViews(this.#rounds, this.#ports.providers, [this.#rounds.round(id)]))[0] as RoundView;
  }
}
