export { CounterfoilError } from "../../host-shared/errors/error.ts";
export type { Step } from "../../host-shared/pipeline/step.ts";
export type { OpenStore, PrivateStore, Signer, Store } from "../../host-shared/ports.ts";
export type { Actor, Entry, Receipt } from "../../host-shared/protocol/entry.ts";
export type { Json } from "../../host-shared/protocol/json.ts";
export type { DApp, Manifest } from "../../host-shared/protocol/manifest.ts";
export type { AllowOptions, InstallOptions, RunOptions, Vault } from "../../host-shared/vault/vault.ts";
export { openVault, type VaultOptions } from "../open-vault.ts";
export { signerFromKey } from "../signer.ts";
