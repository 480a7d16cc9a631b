// Other MCP servers' tools, under the vault's permits, approvals and receipts. The SDK's client loads with the first call.

import { join } from "node:path";
import type { PermitsHost } from "../../../host-shared/catalog/tools/permits.ts";
import { serving } from "../../../host-shared/vault/services/standard.ts";
import { vaultLayout } from "../../ports/folder/layout.ts";
import type { Feature } from "../../toolkit/feature.ts";
import type { Servers } from "./servers.ts";

const STORED_AS = "servers";

export const tools: Feature<PermitsHost> = {
  name: "tools",
  inVault({ store, vault }) {
    let servers: Promise<Servers> | undefined;
    const load = (): Promise<Servers> =>
      (servers ??= import("./servers.ts").then(({ Servers }) => Servers.open(store.private, STORED_AS)));
    return {
      services: {
        "server.call": async () => (await import("./call-service.ts")).createCallService(await load(), store.private),
        ...serving(["server.add", "server.pin", "server.remove", "server.list"], async () =>
          (await import("./admin-service.ts")).createAdminService(await load(), vault),
        ),
      },
    };
  },
  inDaemon: {
    create: async ({ store }) => ({
      host: {
        checkPermit: async (target) =>
          (await import("./registry/listing.ts")).checkTarget(
            JSON.parse((await store.private.get(STORED_AS)) ?? "[]"),
            target,
          ),
      },
    }),
  },
  catalog: async () => [...(await import("./commands.ts")).serverCommands, ...(await import("./tools.ts")).serverTools],
  mcpTools: {
    file: (folder) => join(vaultLayout(folder).private, STORED_AS),
    list: async (text) => (await import("./registry/listing.ts")).listingOf(JSON.parse(text)),
  },
};
