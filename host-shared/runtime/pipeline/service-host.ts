import type { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Signer } from "../../base/ports.ts";
import { fromHex, toHex } from "../../base/values/hex.ts";
import type { Kernel, StampedIntent } from "../kernel/kernel.ts";
import type { ClientWindow, Service, Services } from "./service.ts";

type Call = Pick<StampedIntent, "action" | "payload" | "actor" | "fingerprint">;

export function notOffered(action: string): CounterfoilError {
  const service = /^service\.(.*)/.exec(action)?.[1];
  return service ? failure("service_missing", { service }) : failure("unknown_action", { action });
}

/** Loads a vault's services on first use, and closes them. */
export class ServiceHost {
  readonly #offered: Services;
  readonly #kernel: Kernel;
  readonly #signer: Signer;
  readonly #loaded = new Map<Services[string], Promise<Service>>();

  constructor(offered: Services, kernel: Kernel, signer: Signer) {
    this.#offered = offered;
    this.#kernel = kernel;
    this.#signer = signer;
  }

  /** Undefined if no service offers that action. */
  load(action: string): Promise<Service> | undefined {
    const loader = Object.hasOwn(this.#offered, action) ? this.#offered[action] : undefined;
    if (!loader) return undefined;
    const service = this.#loaded.get(loader) ?? Promise.resolve(loader());
    this.#loaded.set(loader, service);
    return service;
  }

  /**
   * Lets a service take what must stay out of the log from a payload. A repeat may be concealed differently, so it is
   * recognised by a fingerprint, which is keyed by the signer so that it tells nothing of the payload.
   */
  async conceal<Given extends Call>(call: Given, service: Service, connection?: ClientWindow): Promise<Given> {
    if (!service.conceal) return call;
    const keyed = await this.#signer.sign(fromHex(this.#kernel.digest({ payload: call.payload })));
    const payload = await service.conceal({
      action: call.action,
      request: call.payload,
      actor: call.actor,
      connection,
    });
    return { ...call, payload, fingerprint: this.#kernel.digest(toHex(keyed)) };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#loaded.values()].map(async (service) => (await service).close?.()));
  }
}
