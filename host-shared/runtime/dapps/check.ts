import { type Bound, bounded } from "../../base/bound.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import type { Platform } from "../../base/ports.ts";
import type { Fault } from "../../base/values/entry.ts";
import { encodeJson } from "../../base/values/json.ts";
import type { DApp, Limits } from "../../base/values/manifest.ts";
import { Pacer } from "../pipeline/pacer.ts";
import { loadSandbox } from "../sandbox/index.ts";
import { DEFAULT_LIMITS } from "../sandbox/limits.ts";
import { checkManifest } from "./manifest.ts";

/** Half of what a verifier will read. */
const SOURCE: Bound = { what: "The source", limit: 16 << 20 };
const COMMON_JS = /^ReferenceError: '?(module|exports|require)'? is not defined/;

/**
 * Refuses a dApp that could never run: a bad manifest, a source or schema that does not compile, a top level that fails
 * whatever the time and the seed, or no `run` export. Limits below the defaults are no fault of the source.
 */
export async function checkDApp(
  dapp: DApp,
  platform: Platform,
  limitsFor: (dappId: string) => Limits | undefined = () => undefined,
): Promise<DApp> {
  const manifest = checkManifest(dapp?.manifest);
  const { source } = dapp;
  if (typeof source !== "string") {
    throw failure("invalid_input", { path: "source", problem: "must be an ES module's text" });
  }
  bounded(source, SOURCE);
  const { fuel = 0, memory = 0 } = limitsFor(manifest.id) ?? {};
  const limits = { fuel: Math.max(fuel, DEFAULT_LIMITS.fuel), memory: Math.max(memory, DEFAULT_LIMITS.memory) };
  const codeHash = await platform.sha256(encodeJson([manifest, source]));
  const sandbox = await loadSandbox(platform);
  const fault = await Pacer.of(platform).pace(() => sandbox.load({ codeHash, manifest, source, limits }));
  if (fault?.code === "invalid_dapp") throw errorOf(fault);
  if (fault) throw failure("invalid_dapp", { dappId: manifest.id, problem: problemIn(fault) });
  return { manifest, source };
}

function problemIn(fault: Fault): string {
  const { message } = errorOf(fault);
  return COMMON_JS.test(message)
    ? "is CommonJS, and must be an ES module. Write `export function run`, and `import` in place of `require`"
    : `fails as it loads: ${message.replace(/\.$/, "")}`;
}
