// What `counterfoil` and `counterfoil/web` both export, besides the verifier.

export type { Exported } from "./history/export-writer.ts";
export type { Destination, ExportOptions } from "./history/exporter.ts";
export type { Pruned } from "./history/prune.ts";
export type { Approval } from "./pipeline/approvals.ts";
export type { Step } from "./pipeline/step.ts";
export type { OpenStore, PrivateStore, Signer, Store } from "./ports.ts";
export type { Actor } from "./protocol/entry.ts";
export type { Json, JsonObject } from "./protocol/json.ts";
export type { DApp, InstalledDApp, Limits, Manifest } from "./protocol/manifest.ts";
export type { Said } from "./say/say.ts";
export {
  type HostService,
  type HostServices,
  type ServiceCaller,
  ServiceError,
  type ServiceFunction,
} from "./services/host-service.ts";
export type {
  Allowance,
  AllowOptions,
  Grantee,
  InstallOptions,
  RunOptions,
  Vault,
} from "./vault/vault.ts";
export type { Tokenizer } from "./web/observation/contract.ts";
export type { Weights } from "./web/observation/core.ts";
