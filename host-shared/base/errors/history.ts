import type { Explanations } from "./error.ts";

export const historyErrors = {
  export_damaged: ({ problem }: { problem: string }) => `The export ${problem}.`,
  not_a_history: () => "This is not a vault's log, an export or a step proof.",
  log_empty: () => "There are no steps in it.",
  signature_invalid: () => "Its signature is not the key's.",
  key_mismatch: ({ expected, found }: { expected: string; found: string }) =>
    `It is signed by ${found}, and not by ${expected}.`,
  invalid_checkpoint: () => "That is not a checkpoint. Give the note that this prints, whole: counterfoil checkpoint",
  checkpoint_forged: ({ sequence }: { sequence: number }) =>
    `The signature on the checkpoint of step ${sequence} is not its key's, so the note has been changed.`,
  checkpoint_mismatch: ({ sequence }: { sequence: number }) =>
    `The checkpoint names another step ${sequence}, so the log was rewritten at or before that step.`,
  log_cut: ({ sequence, last }: { sequence: number; last: number }) =>
    `The checkpoint names step ${sequence}, but the steps here end at ${last}: the later ones were cut or left out.`,
  unchecked: ({ parts }: { parts: string[] }) =>
    `Nothing failed, but a strict check allows nothing unchecked: ${parts.join("; ")}.`,
  vault_not_empty: ({ vault }: { vault: string }) =>
    `${vault} already holds a vault. Import into a new folder, with --vault DIR.`,
  import_refused: ({ problem }: { problem: string }) => `Nothing was imported. ${problem}`,
  file_unwritable: ({ path, problem }: { path: string; problem: string }) => `${path} cannot be written: ${problem}.`,
  file_unreadable: ({ path, problem }: { path: string; problem: string }) => `${path} cannot be read: ${problem}.`,
} satisfies Explanations;
