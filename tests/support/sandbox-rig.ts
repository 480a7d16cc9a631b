import { hash } from "node:crypto";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import { decodeJson, encodeJson } from "../../host-shared/base/values/json.ts";
import type { IntentDeclaration, Limits } from "../../host-shared/base/values/manifest.ts";
import type { GuestInput, Program, Serve } from "../../host-shared/runtime/sandbox/contract.ts";
import { loadSandbox } from "../../host-shared/runtime/sandbox/index.ts";

export const INVOCATION: GuestInput = {
  action: "probe.run",
  payload: "{}",
  actor: { role: "operator" },
  publicKey: "ab".repeat(32),
  time: 1_700_000_000_123,
  seed: "000102030405060708090a0b0c0d0e0f",
};

type Setup = { top?: string; capabilities?: string[]; limits?: Limits; intent?: IntentDeclaration };

/** A dApp whose body sees `payload` and `ctx`. Its first line is `top`, and its body starts on the second. */
export function programOf(body: string, setup: Setup = {}): Program {
  const { top = "", capabilities = ["storage.read", "storage.write"], limits = {}, intent = {} } = setup;
  const manifest = { id: "probe", name: "Probe", version: "1", capabilities, intents: { "probe.run": intent } };
  const source = `${top}\nexport async function run({ payload }, ctx) { ${body} }`;
  return { codeHash: hash("sha256", JSON.stringify([manifest, source])), manifest, source, limits };
}

/** Keeps the calls that it gets. It reads any key as `stored`, and answers what is not storage with the request. */
export function recordingHost(stored: unknown = { n: [1] }) {
  const calls: { call: string; request: any }[] = [];
  const serve: Serve = (bytes) => {
    const { call, request } = decodeJson<(typeof calls)[number]>(bytes);
    calls.push({ call, request });
    if (request?.refuse) return encodeJson({ error: request.refuse });
    if (call === "storage.read") return encodeJson({ result: request.key === "absent" ? {} : { value: stored } });
    if (call === "storage.list") return encodeJson({ result: [{ key: "k", value: stored }] });
    return encodeJson({ result: call.startsWith("storage.") ? null : request });
  };
  return { calls, serve };
}

/** Runs a body in the shared sandbox, and gives its ending with the result parsed, and the calls that it made. */
export async function probe(body: string, setup: Setup & Partial<GuestInput> = {}): Promise<any> {
  const { calls, serve } = recordingHost();
  const sandbox = await loadSandbox(nodePlatform);
  const ending = await sandbox.run(programOf(body, setup), { ...INVOCATION, ...setup }, serve);
  return "result" in ending ? { ...ending, result: JSON.parse(ending.result), calls } : { ...ending, calls };
}
