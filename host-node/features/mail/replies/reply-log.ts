import type { OpenStore } from "../../../../host-shared/base/ports.ts";
import { PrivateRecord } from "../../../../host-shared/base/private-record.ts";
import type { Entry } from "../../../../host-shared/base/values/entry.ts";
import type { Hash } from "../../../../host-shared/base/values/json.ts";
import { readEntry } from "../../../../host-shared/runtime/pipeline/recover.ts";
import type { Vault } from "../../../../host-shared/vault/vault.ts";
import type { ReplyState } from "./state.ts";
import { apply } from "./transitions.ts";

type Head = { sequence: number; receiptHash: Hash };
type Saved = { head: Head; state: ReplyState };

/** Keeps the state level with the log. It saves a copy, so that the next daemon reads only the log's tail. */
export class ReplyLog {
  state: ReplyState = { mode: "review", cursor: 0, opened: 0, rounds: [] };
  /** The log no longer holds steps that it once did, as after a repair. Sends may be missing from it. */
  hasLostSteps = false;
  /** Counts the steps that have changed the state. */
  revision = 0;
  onChange?: () => void;
  readonly #record: PrivateRecord<Saved>;
  #head: Head = { sequence: -1, receiptHash: "" };

  static async open(vault: Vault, store: OpenStore): Promise<ReplyLog> {
    const log = new ReplyLog(store);
    await log.#restore(vault, store);
    while (log.#head.sequence < vault.length - 1) {
      for await (const entry of vault.log({ from: log.#head.sequence + 1 })) log.#notice(entry);
    }
    vault.subscribe((entry) => log.#notice(entry));
    return log;
  }

  private constructor(store: OpenStore) {
    this.#record = new PrivateRecord(store.private, "replies");
  }

  save(): Promise<void> {
    return this.#record.save({ head: this.#head, state: this.state });
  }

  async #restore(vault: Vault, store: OpenStore): Promise<void> {
    const saved = await this.#record.load();
    if (!saved) return;
    const { sequence, receiptHash } = saved.head;
    const entry = sequence < vault.length ? await readEntry(store, sequence) : undefined;
    this.hasLostSteps = entry?.receipt.receiptHash !== receiptHash;
    if (this.hasLostSteps) return;
    this.#head = saved.head;
    this.state = saved.state;
  }

  #notice(entry: Entry): void {
    const { sequence, receiptHash, intent } = entry.receipt;
    this.#head = { sequence, receiptHash };
    if (!apply(this.state, entry) && intent !== "system.approve") return;
    this.revision++;
    this.onChange?.();
  }
}
