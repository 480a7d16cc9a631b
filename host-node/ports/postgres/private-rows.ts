import { createHmac, hkdfSync, randomBytes } from "node:crypto";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { PrivateStore } from "../../../host-shared/base/ports.ts";
import { Queues } from "../../../host-shared/runtime/pipeline/queues.ts";
import { decrypt, encrypt } from "./encryption.ts";
import { KEY_BYTES } from "./store-key.ts";
import { encryptVaultKey, KEY_ROW, type Keys, type VaultKey } from "./vault-key.ts";
import type { VaultRows } from "./vault-rows.ts";
import type { VaultWriter } from "./vault-writer.ts";

type Held = { vaultId: string; rows: VaultRows; writer: VaultWriter };

/** A row for each name, with neither the name nor the value in the clear. */
export async function privateRows(held: Held, keys: Keys, found: VaultKey | undefined): Promise<PrivateStore> {
  const { vaultId, rows, writer } = held;
  const key = found?.bytes ?? randomBytes(KEY_BYTES);
  const namingKey = Buffer.from(hkdfSync("sha256", key, "", "names", KEY_BYTES));
  const rowOf = (name: string): string => createHmac("sha256", namingKey).update(name).digest("hex");
  const queues = new Queues();
  let isKeyStored = found !== undefined;

  async function storeKey(): Promise<void> {
    await writer.write([{ kind: "private", name: KEY_ROW, body: await encryptVaultKey(key, vaultId, keys) }]);
    isKeyStored = true;
  }

  // A signer seals it only at the first value, so that opening with the wrong signer cannot lock the right one out.
  if (keys.key && !found?.isCurrent) await storeKey();

  return {
    get: (name) =>
      queues.inTurn(name, async () => {
        const encrypted = isKeyStored ? await rows.encrypted(rowOf(name)) : undefined;
        const value = encrypted && decrypt(key, [vaultId, name], encrypted);
        if (encrypted && !value) throw failure("private_damaged", { vault: vaultId });
        return value?.toString();
      }),
    set: (name, value) =>
      queues.inTurn(name, async () => {
        if (value === undefined) return writer.write([{ kind: "no-private", name: rowOf(name) }]);
        if (!isKeyStored) await storeKey();
        const body = encrypt(key, [vaultId, name], Buffer.from(value));
        return writer.write([{ kind: "private", name: rowOf(name), body }]);
      }),
  };
}
