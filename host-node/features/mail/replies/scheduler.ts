import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import { reconcile, sendingAccounts } from "./delivery.ts";
import { generate, offer, takeBackOffers } from "./generators.ts";
import { LIFETIME_MS, MAX_GENERATIONS, MAX_RECONCILES, retryTime } from "./holds.ts";
import type { ReplyRounds } from "./rounds.ts";
import { isUnsent, type Round, RUNTIME } from "./state.ts";
import type { ReplyPorts } from "./switch.ts";

const TICK_MS = 250;
/** Bounds how much of a busy log the next daemon must read. */
const SAVE_MS = 60_000;
const PAUSE_AFTER_ERROR_MS = 5000;
/** How long a stopping daemon lets a send finish. */
const SEND_GRACE_MS = 10_000;

type Lane = "survey" | "generate" | "send" | "reconcile";

/** Moves each round on when its time comes. A lane does one thing at a time, so a slow model holds up no send. */
export class ReplyScheduler {
  readonly #rounds: ReplyRounds;
  readonly #ports: ReplyPorts;
  readonly #busy = new Map<Lane, Promise<void>>();
  readonly #pausedUntil = new Map<Lane, number>();
  readonly #stopping = new AbortController();
  readonly #abandoning = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #hasNewMail = true;
  #hasChanged = true;
  #saved = 0;

  constructor(rounds: ReplyRounds, ports: ReplyPorts) {
    this.#rounds = rounds;
    this.#ports = ports;
    this.#timer = setInterval(() => this.#wake(), TICK_MS).unref();
    rounds.log.onChange = () => {
      this.#hasChanged = true;
      this.#wake();
    };
    rounds.evidence.subscribe(() => {
      this.#hasNewMail = true;
      this.#wake();
    });
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#stopping.abort();
    const impatience = setTimeout(() => this.#abandoning.abort(), SEND_GRACE_MS);
    await Promise.all(this.#busy.values());
    clearTimeout(impatience);
  }

  #wake(): void {
    this.#begin("survey", () => this.#survey());
  }

  #begin(lane: Lane, task: () => Promise<unknown>): void {
    const isFree = !this.#busy.has(lane) && Date.now() >= (this.#pausedUntil.get(lane) ?? 0);
    if (!isFree || this.#stopping.signal.aborted || this.#rounds.vault.mode !== "open") return;
    const running = Promise.resolve()
      .then(task)
      .catch((error) => {
        // A step's failure is in the log, and so in the state, which says when to try again.
        if (error instanceof CounterfoilError && (error.receipt || error.code === "reply_closed")) return;
        this.#pausedUntil.set(lane, Date.now() + PAUSE_AFTER_ERROR_MS);
        if (!this.#stopping.signal.aborted) console.error(new Date().toISOString(), "replies", error);
      });
    this.#busy.set(
      lane,
      running.then(() => void this.#busy.delete(lane)),
    );
  }

  async #survey(): Promise<void> {
    const rounds = this.#rounds;
    const wantsProvider = rounds.state.rounds.some((round) => round.status === "prepared" || isDueReconciling(round));
    const running = wantsProvider ? await sendingAccounts(this.#ports.providers) : [];
    await rounds.inTurn(async () => {
      if (rounds.state.armed) {
        if (this.#hasNewMail) await this.#readMail();
        for (const round of rounds.state.rounds) await this.#advance(round, running.includes(round.source));
      }
      if (rounds.state.armed || this.#hasChanged) await this.#tidy();
    });
  }

  async #readMail(): Promise<void> {
    const rounds = this.#rounds;
    this.#hasNewMail = false;
    try {
      await rounds.collect();
      for (const round of rounds.state.rounds.filter(isUnsent)) await rounds.recheck(round);
    } catch (error) {
      this.#hasNewMail = true;
      throw error;
    }
  }

  async #advance(round: Round, hasProvider: boolean): Promise<unknown> {
    const rounds = this.#rounds;
    const { providers, operations, store } = this.#ports;
    const { signal } = this.#stopping;
    if (hasProvider && isDueReconciling(round))
      this.#begin("reconcile", () => reconcile(rounds, providers, round, { signal }));
    if (!isUnsent(round) || signal.aborted) return;
    if (Date.now() - round.collected > LIFETIME_MS)
      return rounds.close(round, { status: "dropped", why: "it waited a week" });
    if (round.status === "collecting" && (round.setback?.count ?? 0) >= MAX_GENERATIONS) {
      return rounds.close(round, { status: "dropped", why: "the model kept failing" });
    }
    if (round.status !== "drafting" && rounds.hold(round)) return;

    const { agent } = rounds.rules;
    if (round.status === "prepared") return hasProvider && this.#sendOrAsk(round);
    if (agent !== undefined) return offer(rounds, operations, round, agent);
    this.#begin("generate", () => generate(rounds, round.id, store, signal));
  }

  /** The same step asks for the approval, asks again if that lapses, and sends once it is given. */
  #sendOrAsk({ id, sender, draft }: Round): void {
    const { vault } = this.#rounds;
    const approval = draft?.approval === undefined ? undefined : vault.approval(draft.approval);
    if (approval && approval.status !== "approved" && Date.now() < approval.expires) return;
    const options = { actor: RUNTIME, signal: this.#abandoning.signal };
    this.#begin("send", () => vault.run("reply.send", { round: id, to: sender, digest: draft?.digest }, options));
  }

  /** Takes back what was asked for rounds that have moved on, and saves the state. */
  async #tidy(): Promise<void> {
    const { vault, state, log } = this.#rounds;
    const wanted = new Set(
      state.rounds.filter(({ status }) => status === "prepared").map(({ draft }) => draft?.digest),
    );
    for (const { id, change } of vault.approvals()) {
      if (change.run.action === "reply.send" && !wanted.has(change.digest))
        await vault.run("system.withdraw", { id }, { actor: RUNTIME });
    }
    await takeBackOffers(this.#rounds, this.#ports.operations);
    if (!this.#hasChanged && Date.now() - this.#saved < SAVE_MS) return;
    this.#hasChanged = false;
    this.#saved = Date.now();
    await log.save();
  }
}

const isDueReconciling = (round: Round): boolean =>
  round.status === "unknown" && (round.setback?.count ?? 0) < MAX_RECONCILES && Date.now() >= retryTime(round);
