// All that a daemon holds of the Reply Runtime while that is off.

import type { PrivateStore } from "../../../../host-shared/base/ports.ts";
import type { Service } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { DaemonPorts } from "../../../toolkit/feature.ts";
import type { ProvidersHost } from "../providers/on-demand.ts";
import type { ReplyRuntime } from "./runtime.ts";

export type ReplyPorts = DaemonPorts & ProvidersHost;
export type RepliesHost = ProvidersHost & { replies: ReplySwitch };

/** In the private store while replies may be armed, so that a daemon need not read the log to learn that they are not. */
export const ARMED_MARK = "replies-armed";
/** Under `evidence`, so that the kernel asks an agent for that grant. */
export const READ_ROUND = "evidence.round.read";

/** What a restored vault's operator should hear, if replies were armed. */
export async function repliesNotice(store: PrivateStore): Promise<string[]> {
  const notice =
    "Automatic replies are disarmed, and their unsent drafts dropped, since those may have been sent after the backup. To arm them again: counterfoil reply arm SENDER...";
  return (await store.get(ARMED_MARK).catch(() => undefined)) ? [notice] : [];
}

/** The sends and the disarming that a repair sets aside must not be undone, so replies have to be armed afresh. */
export function forgetArming(store: PrivateStore): Promise<void> {
  return store.set(ARMED_MARK, undefined);
}

export class ReplySwitch implements Service {
  readonly #ports: ReplyPorts;
  #loading?: Promise<ReplyRuntime>;
  #runtime?: ReplyRuntime;

  constructor(ports: ReplyPorts) {
    this.#ports = ports;
  }

  readonly perform: Service["perform"] = async (call, scope) =>
    (this.#runtime ?? (await this.load())).perform(call, scope);

  get isArmed(): boolean {
    return this.#runtime?.isArmed ?? false;
  }

  async startIfArmed(): Promise<void> {
    if (await this.#ports.store.private.get(ARMED_MARK)) await this.load();
  }

  load(): Promise<ReplyRuntime> {
    this.#loading ??= import("./runtime.ts").then(async ({ ReplyRuntime }) => {
      this.#runtime = await ReplyRuntime.open(this.#ports);
      await this.#runtime.start();
      return this.#runtime;
    });
    return this.#loading;
  }

  async stop(): Promise<void> {
    await this.#loading?.then((runtime) => runtime.stop()).catch(console.error);
  }
}
