import { onTestFinished } from "vitest";
import { openVault, type VaultOptions } from "../../host-node/app/library/open-vault.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import { testServer } from "./test-server.ts";

/** Opens a vault that is closed when the test ends. */
export async function opened(options: VaultOptions): Promise<Vault> {
  const vault = await openVault(options);
  onTestFinished(() => vault.close());
  return vault;
}

/** A server that counts payments, and the steps that an agent and its operator take to make them. */
export async function payments() {
  const { origin, requests } = await testServer(() => "Paid");
  const pay = (vault: Vault, name: string) =>
    vault.run(
      "network.request",
      { url: `${origin}/${name}`, method: "POST" },
      { actor: "scout", idempotencyKey: name },
    );
  const ask = async (vault: Vault, name: string): Promise<string> => (await pay(vault, name).catch((e) => e)).data.id;
  return {
    pay,
    paid: () => requests.map(({ url }) => url.slice(1)),
    /** Leaves the payment `rent` approved and `tips` pending. */
    async prepare(vault: Vault) {
      await vault.allow(origin);
      const [approved, pending] = [await ask(vault, "rent"), await ask(vault, "tips")];
      await vault.approve(approved);
      return { approved, pending };
    },
  };
}
