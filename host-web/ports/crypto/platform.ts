import { fromBase64 } from "@exodus/bytes/base64.js";
import type { Entropy, Platform } from "../../../host-shared/base/ports.ts";
import { toHex } from "../../../host-shared/base/values/hex.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { verifyEd25519 } from "./ed25519.ts";

/** Inlined, since no way of naming a .wasm file works under every bundler and from a script tag. */
const WASM_CHUNKS = {
  core: () => import("../generated/core.ts"),
  sandbox: () => import("../generated/sandbox.ts"),
};

const modules = new Map<string, Promise<WebAssembly.Module>>();

async function compile(name: keyof typeof WASM_CHUNKS): Promise<WebAssembly.Module> {
  const gzipped = new Blob([fromBase64((await WASM_CHUNKS[name]()).default) as Bytes]);
  const binary = new Response(gzipped.stream().pipeThrough(new DecompressionStream("gzip")));
  return WebAssembly.compile(await binary.arrayBuffer());
}

export const webPlatform: Platform = {
  wasm(name) {
    const module = modules.get(name) ?? compile(name);
    modules.set(name, module);
    return module;
  },
  sha256: async (bytes) => toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))),
  verifyEd25519,
};

export const webEntropy: Entropy = (length) => crypto.getRandomValues(new Uint8Array(length));
