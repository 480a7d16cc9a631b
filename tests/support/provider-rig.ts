import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { evidenceOf } from "../../host-node/features/mail/evidence/index.ts";
import type { OutgoingMessage } from "../../host-node/features/mail/providers/contract/outbox.ts";
import { ProvidersOnDemand } from "../../host-node/features/mail/providers/on-demand.ts";
import { fileStore } from "../../host-node/ports/folder/file-store.ts";
import { tempDir } from "./temp.ts";

export const SOON = { timeout: 30_000 };
const never = () => new AbortController().signal;

export const REPLY: OutgoingMessage = {
  messageId: "reply-1@example.org",
  to: { address: "buyer@example.org" },
  subject: "Re: Order",
  text: "It ships today.",
  references: [],
  time: Date.UTC(2027, 0, 4),
};

/** A vault with its providers running, as in a daemon. */
export async function providerRig(path = join(tempDir(), "vault")) {
  const store = await fileStore(path).open();
  const vault = await openVault({ path, store: { open: async () => store } });
  const providers = new ProvidersOnDemand(vault, store.private);
  const close = () => providers.close().then(() => vault.close());
  onTestFinished(close);
  return {
    path,
    vault,
    providers,
    close,
    add: (name: string, path?: string, more = {}) =>
      vault.run<any>("provider.add", { name, ...(path && { path }), ...more }),
    status: async (name: string) => (await providers.status()).find((each) => each.name === name)!,
    sync: async (name?: string) => (await providers.loaded()).sync(name, never(), () => {}),
    send: (source: string, fields = {}, signal = never()) => providers.send(source, { ...REPLY, ...fields }, signal),
    reconcile: (source: string, id = REPLY.messageId) => providers.reconcile(source, id, never()),
    async messages() {
      const all = [];
      for await (const message of (await evidenceOf(vault)).since(0)) all.push(message);
      return all;
    },
    async steps(intent: string) {
      const all = [];
      for await (const entry of vault.log()) if (entry.receipt.intent === intent) all.push(entry as any);
      return all;
    },
  };
}
