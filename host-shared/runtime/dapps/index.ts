import type { DApp } from "../../base/values/manifest.ts";

export { checkDApp } from "./check.ts";
export { builtIns } from "./generated/built-ins.ts";
export { checkManifest } from "./manifest.ts";

/** A dApp that every vault installs, with the capabilities that it is granted from the start. */
export type BuiltIn = DApp & { grant: string[] };
