import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import type { Entry } from "../../host-shared/base/values/entry.ts";
import { type Bytes, decodeJson, encodeJson, type Json } from "../../host-shared/base/values/json.ts";
import { type Admitted, Kernel } from "../../host-shared/runtime/kernel/kernel.ts";

export const PUBLIC_KEY = "ab".repeat(32);

/** A kernel with a dApp `t` installed, driven with no sandbox, store or signer. */
export async function bareKernel() {
  const kernel = await Kernel.create(nodePlatform);
  const log: Bytes[] = [];

  /** One step. `body` stands in for the dApp, and makes its `ctx` calls. */
  function step(action: string, payload: Json, body: (call: (name: string, request: Json) => any) => void = () => {}) {
    const intent = {
      action,
      payload,
      actor: { role: "operator" },
      time: 0,
      seed: "0".repeat(32),
      internal: true,
    } as const;
    const { run } = kernel.admit(intent) as Admitted;
    body((call, request) => decodeJson(kernel.call(run, encodeJson({ call, request })).val));
    log.push(kernel.commit(run, { sandbox: "none" }, 0));
    return decodeJson<Entry>(log.at(-1)!);
  }

  step("system.genesis", { publicKey: PUBLIC_KEY });
  const manifest = { id: "t", capabilities: ["storage.read", "storage.write"], intents: { "t.run": {} } };
  step("system.install", { manifest, sourceHash: "0".repeat(64), grant: true });
  return { kernel, log, step };
}
