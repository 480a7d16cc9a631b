import { shellWord } from "../values/shell-word.ts";
import type { Explanations } from "./error.ts";

export const storeErrors = {
  /** `torn` means that no whole entry follows. */
  log_damaged: ({ offset, incomplete }: { offset: number; incomplete: boolean; torn?: boolean; sequence?: number }) =>
    `The log ${incomplete ? "ends inside the frame" : "has a damaged frame"} at byte ${offset}.`,
  vault_busy: ({ vault }: { vault: string; retryable: boolean }) =>
    `Another writer holds ${vault}. Close it there, or if that is the daemon: counterfoil daemon stop --vault ${shellWord(vault)}`,
  vault_lost: ({ vault }: { vault: string; retryable: boolean }) =>
    `The database no longer has this process as the writer of ${JSON.stringify(vault)}, and refused its write.`,
  stale_vault: ({ sequence, steps }: { sequence: number; steps: number }) => {
    const found =
      steps > sequence
        ? `its step ${sequence} is not the checkpoint's, so it is another vault or a fork of that one`
        : `it ${steps === 0 ? "has no steps" : `ends at step ${steps - 1}`}, and the checkpoint names step ${sequence}`;
    return `The vault was not opened: ${found}. Open the newest copy. To go on with this one, open it without the checkpoint.`;
  },
  import_unfinished: ({ vault }: { vault: string }) =>
    `An import into ${JSON.stringify(vault)} did not finish, so it holds only part of a history. Import it again.`,
  store_key_required: ({ vault }: { vault: string }) =>
    `The signing key and secrets of ${JSON.stringify(vault)} are kept encrypted, and there is no key for that. Pass postgresStore(pool, vaultId, { key }), or set COUNTERFOIL_STORE_KEY. For a new vault, make one with: openssl rand -hex 32`,
  store_key_wrong: ({ vault }: { vault: string }) =>
    `The private store of ${JSON.stringify(vault)} is encrypted under another key, or another signer's. Nothing was changed. Pass that key, as key or as previousKey, or that signer.`,
  private_damaged: ({ vault }: { vault: string }) =>
    `A value in the private store of ${JSON.stringify(vault)} has been changed or moved. Restore it from a backup.`,
} satisfies Explanations;
