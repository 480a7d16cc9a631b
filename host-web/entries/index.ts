export type { Exported } from "../../host-shared/history/export-writer.ts";
export type { Destination, ExportOptions } from "../../host-shared/history/exporter.ts";
export type { Pruned } from "../../host-shared/history/prune.ts";
export type { Approval } from "../../host-shared/pipeline/approvals.ts";
export type { Step } from "../../host-shared/pipeline/step.ts";
export type { OpenStore, PrivateStore, Signer, Store } from "../../host-shared/ports.ts";
export type { Actor } from "../../host-shared/protocol/entry.ts";
export type { Json, JsonObject } from "../../host-shared/protocol/json.ts";
export type { DApp, InstalledDApp, Limits, Manifest } from "../../host-shared/protocol/manifest.ts";
export type { Said } from "../../host-shared/say/say.ts";
export {
  type HostService,
  type HostServices,
  type ServiceCaller,
  ServiceError,
  type ServiceFunction,
} from "../../host-shared/services/host-service.ts";
export type {
  Allowance,
  AllowOptions,
  Grantee,
  InstallOptions,
  RunOptions,
  Vault,
} from "../../host-shared/vault/vault.ts";
export type { Tokenizer } from "../../host-shared/web/observation/contract.ts";
export type { Weights } from "../../host-shared/web/observation/core.ts";
export { exportBlob, openVault, type VaultOptions } from "../open-vault.ts";
export { signerFromKey } from "../signer.ts";
export { type FormIntent, type RenderOptions, render } from "../widgets/render.ts";
export * from "./verify.ts";
