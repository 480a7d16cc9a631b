import type { Platform } from "../../ports.ts";

/** The component's page rules, in an instance apart from the kernel's. One serves every session. */
export type PageCore = { module: WebAssembly.Module };

export async function loadPageCore(platform: Platform): Promise<PageCore> {
  return { module: await platform.wasm("core") };
}
