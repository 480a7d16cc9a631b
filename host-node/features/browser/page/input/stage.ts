import type { ActContext } from "../../../../../host-shared/web/contract/engine.ts";
import type { Traffic } from "../../proxy/traffic.ts";
import type { Camera } from "../capture/capture.ts";
import type { Hands } from "./hands.ts";

/** What one command works with. */
export type Stage = {
  hands: Hands;
  camera: Camera;
  traffic: Traffic;
  context: ActContext;
  /** Waits until the page has settled. */
  rest(): Promise<unknown>;
};
