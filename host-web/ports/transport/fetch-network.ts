import type { OpenStore } from "../../../host-shared/base/ports.ts";
import { createNetwork, type NetworkPorts } from "../../../host-shared/net/wire/live-wire.ts";
import type { Network } from "../../../host-shared/net/wire/network.ts";
import { blobReader } from "../../../host-shared/runtime/pipeline/blobs.ts";
import { webPlatform } from "../crypto/platform.ts";
import { FetchTransport } from "./fetch-transport.ts";

/** A vault's network, over fetch and with no files. */
export function fetchNetwork(store: OpenStore, kept: Pick<NetworkPorts, "config" | "keyring" | "jars">): Network {
  return createNetwork({
    ...kept,
    readBlob: blobReader(store, webPlatform),
    transport: new FetchTransport(kept.config),
  });
}
