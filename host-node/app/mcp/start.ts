import type { Pack } from "../../../host-shared/catalog/packs.ts";
import { readAddress } from "../../toolkit/client/address.ts";
import { startDaemon } from "../../toolkit/client/start.ts";
import type { Invocation } from "../../toolkit/invocation.ts";

/** Starts the daemon first, so that it opens the vault while this process loads the SDK and greets its client. */
export async function startMcp({ pack = "standard" }: { pack?: Pack }, invocation: Invocation): Promise<undefined> {
  const { vault, installation, flags } = invocation;
  // If it cannot start, the first call tries again and tells the agent why.
  const starting = readAddress(vault) ? undefined : startDaemon(vault, { warm: true }).catch(() => {});
  const { serveMcp } = await import("./server.ts");
  serveMcp(installation, vault, pack, async (clientName) => {
    await starting;
    return invocation.clientAs({ name: flags.agent ?? clientName, pack, ownTab: true });
  });
}
