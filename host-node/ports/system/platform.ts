import { createPublicKey, hash, type KeyObject, randomFillSync, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { Entropy, Platform } from "../../../host-shared/base/ports.ts";

const WASM_FILES = { core: "core.core.wasm", sandbox: "sandbox.wasm" };

/** A file that the build wrote. Found through the package's own name, so it is the same from source and from a bundle. */
export function builtFile(name: string): string {
  return join(dirname(createRequire(import.meta.url).resolve("counterfoil/component.wasm")), name);
}

const modules = new Map<string, Promise<WebAssembly.Module>>();
let lastKey: { hex: string; object: KeyObject } | undefined;

function keyObjectOf(hex: string): KeyObject {
  if (lastKey?.hex !== hex) {
    const x = Buffer.from(hex, "hex").toString("base64url");
    lastKey = { hex, object: createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } }) };
  }
  return lastKey.object;
}

export const nodePlatform: Platform = {
  wasm(name) {
    const module = modules.get(name) ?? WebAssembly.compile(readFileSync(builtFile(WASM_FILES[name])));
    modules.set(name, module);
    return module;
  },

  // Not the globals: every vault would wait for ever on one that an embedder's tests had faked.
  nextTurn: (ms) => (ms ? setTimeout(ms) : setImmediate()),

  sha256: (bytes) => hash("sha256", bytes),

  // With a callback this runs in the thread pool, which is how a verifier uses the other cores.
  verifyEd25519: (publicKey, message, signature) =>
    new Promise((resolve) => {
      verify(null, message, keyObjectOf(publicKey), signature, (error, valid) => resolve(!error && valid));
    }),
};

const pool = Buffer.alloc(4096);
let pooled = 0;

/** Drawn from a pool, since a call into OpenSSL for each seed would cost a step several microseconds. */
export const nodeEntropy: Entropy = (length) => {
  if (length > pool.length) return randomFillSync(new Uint8Array(length));
  if (length > pooled) pooled = randomFillSync(pool).length;
  pooled -= length;
  return Uint8Array.prototype.slice.call(pool, pooled, pooled + length);
};
