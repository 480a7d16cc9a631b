// What `counterfoil` and `counterfoil/web` both export, besides the verifier.

export type { OpenStore, PrivateStore, Signer, Store } from "../base/ports.ts";
export type { Actor } from "../base/values/entry.ts";
export type { Json, JsonObject } from "../base/values/json.ts";
export type { DApp, InstalledDApp, Limits, Manifest } from "../base/values/manifest.ts";
export type { Decision, Permit } from "../base/values/records.ts";
export type { Destination, ExportOptions } from "../proof/export/exporter.ts";
export type { Exported } from "../proof/history/export-writer.ts";
export type { Pruned } from "../proof/history/prune.ts";
export type { Approval } from "../runtime/pipeline/approvals.ts";
export type { Step } from "../runtime/pipeline/step.ts";
export type { Tokenizer } from "../web/observe/contract.ts";
export type { Weights } from "../web/observe/core.ts";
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
} from "./vault.ts";
