import type { OpenStore } from "../../../host-shared/base/ports.ts";
import { createNetwork, type NetworkPorts } from "../../../host-shared/net/wire/live-wire.ts";
import type { Network } from "../../../host-shared/net/wire/network.ts";
import { blobReader } from "../../../host-shared/runtime/pipeline/blobs.ts";
import { readPdf } from "../pdf/read-pdf.ts";
import { nodePlatform } from "../system/platform.ts";
import { GrantedFiles } from "./granted-files.ts";
import { NodeTransport } from "./node-transport.ts";
import type { NetworkOptions } from "./options.ts";

/** A vault's network, over undici and the file system. */
export function nodeNetwork(
  store: OpenStore,
  kept: Pick<NetworkPorts, "config" | "keyring" | "jars">,
  { folder, network }: { folder?: string; network?: NetworkOptions },
): Network {
  const files = new GrantedFiles(kept.config, folder, store);
  void files.tidy();
  return createNetwork({
    ...kept,
    readBlob: blobReader(store, nodePlatform),
    transport: new NodeTransport(kept.config, network),
    files,
    readPdf,
  });
}
