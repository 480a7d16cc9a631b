import type { Services } from "../host-shared/pipeline/service.ts";
import type { OpenStore } from "../host-shared/ports.ts";

/** The services of a vault in Node. Each loads on first use, so a vault that only runs dApps pays for none. */
export function nodeServices(_store: OpenStore): Services {
  return {};
}
