import { errorOf, failure } from "../errors/failure.ts";
import type { Platform } from "../ports.ts";
import { encodeJson } from "../protocol/json.ts";
import type { DApp, Limits } from "../protocol/manifest.ts";
import { loadSandbox } from "../sandbox/index.ts";
import { checkManifest } from "./manifest.ts";

/**
 * Refuses a dApp that could never run: a bad manifest, a source or schema that does not compile, or no `run` export.
 * A top level that throws is left for its steps to report, since it may depend on the time or the seed.
 */
export async function checkDApp(
  { manifest: given, source }: DApp,
  platform: Platform,
  limits: Limits = {},
): Promise<DApp> {
  const manifest = checkManifest(given);
  if (typeof source !== "string") {
    throw failure("invalid_input", { path: "source", problem: "must be an ES module's text" });
  }
  const codeHash = await platform.sha256(encodeJson([manifest, source]));
  const ending = (await loadSandbox(platform)).load({ codeHash, manifest, source, limits });
  if (ending && "error" in ending && ending.error.code === "invalid_dapp") throw errorOf(ending.error);
  return { manifest, source };
}
