import type { Service, Services } from "../../../host-shared/runtime/pipeline/service.ts";
import type { DaemonPart, DaemonPorts, Feature } from "../../toolkit/feature.ts";

/** The features' parts in one daemon, as one. The vault and the dispatcher need it first, so it is empty until `create`. */
export class RunningFeatures {
  readonly services: Services = {};
  readonly #features: Feature[];
  readonly #parts = new Map<Feature, DaemonPart>();

  constructor(features: Feature[]) {
    this.#features = features;
    for (const feature of features) {
      for (const action of feature.inDaemon?.actions ?? []) this.services[action] = () => this.#serviceOf(feature);
    }
  }

  /** Resolves to the fields that they add to the tools' `host`. */
  async create(ports: DaemonPorts): Promise<object> {
    for (const feature of this.#features) {
      if (feature.inDaemon) this.#parts.set(feature, await feature.inDaemon.create(ports));
    }
    return Object.assign({}, ...[...this.#parts.values()].map(({ host }) => host));
  }

  async start(): Promise<void> {
    for (const part of this.#parts.values()) await part.start?.().catch(console.error);
  }

  get isBusy(): boolean {
    return [...this.#parts.values()].some((part) => part.isBusy?.());
  }

  async stop(): Promise<void> {
    for (const part of this.#parts.values()) await part.stop?.();
  }

  async close(): Promise<void> {
    for (const part of this.#parts.values()) await part.close?.();
  }

  #serviceOf(feature: Feature): Service {
    const service = this.#parts.get(feature)?.service;
    if (!service) throw new Error(`The feature ${feature.name} names actions, but has no service running for them.`);
    return service;
  }
}
