import type { Hash, JsonObject } from "./json.ts";
import type { Widget } from "./widgets.ts";

export type Manifest = {
  id: string;
  name: string;
  version: string;
  description?: string;
  /** Those of `ctx`, and any under the dApp's own id that gate its intents. */
  capabilities: string[];
  intents: Record<string, IntentDeclaration>;
};

export type IntentDeclaration = {
  description?: string;
  /** JSON Schema for the payload. */
  input?: JsonObject;
  /** JSON Schema for the result. */
  output?: JsonObject;
  /** Capabilities that must be granted before the intent starts. */
  requires?: string[];
  /** Phrases that mean this intent, with payload fields in braces: `send {amount} to {to}`. */
  examples?: string[];
  /** Hints for the planner. */
  widgets?: (Pick<Widget, "type"> & Partial<Widget>)[];
};

/** A manifest and one ES module that exports `run(intent, ctx)`. */
export type DApp = { manifest: Manifest; source: string };

/** The sandbox's limits for one dApp, where they differ from its defaults. `memory` is in bytes. */
export type Limits = { fuel?: number; memory?: number };

/** A dApp's record in the `@dapps` space. */
export type InstalledDApp = {
  manifest: Manifest;
  /** The blob that holds the source. */
  sourceHash: Hash;
  /** SHA-256 of canonical `{manifest, sourceHash}`. */
  codeHash: Hash;
  limits: Limits;
  builtIn: boolean;
};
