// What a feature can add to the product. Every hook is optional, and app/features.ts lists the features.

import type { Tool as McpTool } from "@modelcontextprotocol/server";
import type { Metafile } from "esbuild";
import type { Awaitable, OpenStore, PrivateStore } from "../../host-shared/base/ports.ts";
import type { Operations } from "../../host-shared/catalog/operation.ts";
import type { Tool } from "../../host-shared/catalog/tool.ts";
import type { Service, Services } from "../../host-shared/runtime/pipeline/service.ts";
import type { SharedSettings } from "../../host-shared/vault/services/standard.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import type { Engine } from "../../host-shared/web/contract/engine.ts";
import type { Command } from "./command.ts";
import type { Invocation } from "./invocation.ts";

/**
 * The entry of a folder in features/. Every program loads it, so it only names things, and imports them when they are
 * used. `Host` is what the feature's tools find as `host`.
 */
export type Feature<Host extends object = object> = {
  /** Its folder. The build ships that folder's `skills/`, and runs its `build.ts`, which exports a `FeatureBuild`. */
  name: string;
  /** Called as any vault opens, an embedder's too. */
  inVault?(ports: VaultPorts): VaultPart;
  inDaemon?: {
    /** The steps that only a daemon takes. They go to the part's `service`. */
    actions?: string[];
    create(ports: DaemonPorts): Promise<DaemonPart<Host>>;
  };
  catalog?(): Promise<(Tool<Host> | Command)[]>;
  /** Tools that `counterfoil mcp` lists at run time, from a file of the vault. Clients hear when that file changes. */
  mcpTools?: { file(folder: string): string; list(text: string): Promise<RuntimeTool[]> };
  /** Rows for `doctor`, by name, once the vault exists. */
  checks?(invocation: Invocation): Promise<Record<string, DoctorCheck>>;
  /** Called before a repair sets steps aside, to withdraw whatever those steps may have ended. */
  beforeRepair?(store: PrivateStore): Promise<void>;
  /** The ids of the tools that the console's page may call. */
  consoleTools?: string[];
};

/** A call goes to the catalog's tool `id`, with `input`, and with its own arguments as JSON text in `arguments`. */
export type RuntimeTool = { tool: McpTool; id: string; input: Record<string, string> };

export type VaultPorts = {
  /** The vault's own folder, if it has one. */
  folder?: string;
  store: OpenStore;
  settings: SharedSettings;
  /** Resolves once the vault is open, which is after it has been given the part's services. */
  vault: Promise<Vault>;
};

/** A feature's share of one open vault. */
export type VaultPart = {
  /** A service that holds a process or a connection ends it in its own `close`. */
  services?: Services;
  /** Web engines besides the static one. Each loads its code when its first tab opens. */
  engines?: Engine[];
  /** The origins at which the part itself listens, which no request may reach. */
  refused?(): string[];
  /** Called before the opener gets the vault. `wasRestored` says that it was opened from a backup or a copy. */
  opened?(vault: Vault, wasRestored: boolean): Awaitable<void>;
  /** Called after a prune, to forget what was derived from the blobs. */
  dropCaches?(): Awaitable<void>;
  close?(): void;
};

export type DaemonPorts = { vault: Vault; store: OpenStore; operations: Operations };

/** What a feature runs in the daemon. Its hooks are called in the order in which they stand here. */
export type DaemonPart<Host extends object = object> = {
  /** These fields join the `host` of every tool, so name them for the feature. */
  host: Host;
  service?: Service;
  /** Called once interrupted operations have resumed, and before the first client. A failure is only logged. */
  start?(): Promise<void>;
  /** While this is true, a daemon with no client stays. */
  isBusy?(): boolean;
  /** Ends its own work. Calls that are under way may still use it. */
  stop?(): Promise<void>;
  /** Called once no call is left, and before the vault closes. */
  close?(): Promise<void>;
};

export type Finding = [verdict: "ok" | "note" | "fault", detail: string];

/** One that throws is shown as a fault. */
export type DoctorCheck = (invocation: Invocation) => Awaitable<Finding>;

export type FeatureBuild = {
  /** Programs to bundle along with the package's own entries: the source of each, by its name in dist/. */
  entryPoints?: Record<string, string>;
  /** Runs after the bundle. Resolves to what it bundled, for the list of licences. */
  build?(banner: { js: string }): Promise<Metafile>;
};
