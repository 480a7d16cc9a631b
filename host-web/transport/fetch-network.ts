import { blobReader } from "../../host-shared/pipeline/blobs.ts";
import type { OpenStore } from "../../host-shared/ports.ts";
import { createNetwork, type NetworkPorts } from "../../host-shared/web/wire/live-wire.ts";
import type { Network } from "../../host-shared/web/wire/network.ts";
import { webPlatform } from "../platform.ts";
import { FetchTransport } from "./fetch-transport.ts";

/** A vault's network, over fetch and with no files. */
export function fetchNetwork(store: OpenStore, kept: Pick<NetworkPorts, "config" | "keyring" | "jars">): Network {
  return createNetwork({
    ...kept,
    readBlob: blobReader(store, webPlatform),
    transport: new FetchTransport(kept.config),
  });
}
