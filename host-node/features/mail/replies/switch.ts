// All that a daemon holds of the Reply Runtime while that is off.

import type { OpenStore, PrivateStore } from "../../../../host-shared/base/ports.ts";
import type { Operations } from "../../../../host-shared/catalog/operation.ts";
import type { Service, Services } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { Vault } from "../../../../host-shared/vault/vault.ts";
import type { ProvidersOnDemand } from "../providers/on-demand.ts";
import type { ReplyRuntime } from "./runtime.ts";

export type ReplyPorts = {
  vault: Vault;
  store: OpenStore;
  providers: ProvidersOnDemand;
  operations: Operations;
};

/** In the private store while replies may be armed, so that a daemon need not read the log to learn that they are not. */
export const ARMED_MARK = "replies-armed";
/** Under `evidence`, so that the kernel asks an agent for that grant. */
export const READ_ROUND = "evidence.round.read";
const STEPS = ["arm", "disarm", "mode", "collect", "offer", "generate", "prepare", "close", "send", "reconcile"];

/** What a restored vault's operator should hear, if replies were armed. */
export async function repliesNotice(store: PrivateStore): Promise<string[]> {
  const notice =
    "Automatic replies are disarmed, and their unsent drafts dropped, since those may have been sent after the backup. To arm them again: counterfoil reply arm SENDER...";
  return (await store.get(ARMED_MARK).catch(() => undefined)) ? [notice] : [];
}

export class ReplySwitch {
  readonly services: Services;
  readonly #ports: () => ReplyPorts;
  #loading?: Promise<ReplyRuntime>;
  #runtime?: ReplyRuntime;

  /** The vault is opened with `services`, so the ports come later. */
  constructor(ports: () => ReplyPorts) {
    const service: Service = {
      perform: async (call, scope) => (this.#runtime ?? (await this.load())).perform(call, scope),
    };
    const actions = [READ_ROUND, ...STEPS.map((step) => `reply.${step}`)];
    this.services = Object.fromEntries(actions.map((action) => [action, () => service]));
    this.#ports = ports;
  }

  get isArmed(): boolean {
    return this.#runtime?.isArmed ?? false;
  }

  async startIfArmed(): Promise<void> {
    if (await this.#ports().store.private.get(ARMED_MARK)) await this.load();
  }

  load(): Promise<ReplyRuntime> {
    this.#loading ??= import("./runtime.ts").then(async ({ ReplyRuntime }) => {
      this.#runtime = await ReplyRuntime.open(this.#ports());
      await this.#runtime.start();
      return this.#runtime;
    });
    return this.#loading;
  }

  async stop(): Promise<void> {
    await this.#loading?.then((runtime) => runtime.stop()).catch(console.error);
  }
}
