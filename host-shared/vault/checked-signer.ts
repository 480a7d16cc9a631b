import type { CounterfoilError } from "../base/errors/error.ts";
import { failure } from "../base/errors/failure.ts";
import type { Platform, Signer } from "../base/ports.ts";
import { isSigned } from "../base/signature.ts";
import { toHex } from "../base/values/hex.ts";

const SIGNER_TIMEOUT_MS = 30_000;

/** An embedder's signer, whose every answer is checked, so that a wrong one never reaches a log or a checkpoint. */
export function checkedSigner(signer: Signer, platform: Platform): Signer {
  if (typeof signer.sign !== "function" || !/^[0-9a-f]{64}$/i.test(signer.publicKey)) {
    const problem = "must have sign, a function, and publicKey, the 32 bytes of an Ed25519 key as 64 hex digits";
    throw failure("invalid_input", { path: "signer", problem });
  }
  const publicKey = signer.publicKey.toLowerCase();
  return {
    publicKey,
    async sign(message, queued) {
      const hash = toHex(message);
      // A copy, in case the signer uses its buffer again.
      const signature = await answerOf(async () => new Uint8Array(await signer.sign(message, queued)));
      if (await isSigned(platform, publicKey, hash, toHex(signature))) return signature;
      throw signerFailed(`did not return the 64 bytes of an Ed25519 signature by ${publicKey}`);
    },
  };
}

function answerOf(sign: () => Promise<Uint8Array>): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(signerFailed(`took longer than ${SIGNER_TIMEOUT_MS} ms`)), SIGNER_TIMEOUT_MS);
    sign()
      .then(resolve, (cause) => reject(signerFailed("failed").causedBy(cause)))
      .finally(() => clearTimeout(timer));
  });
}

const signerFailed = (problem: string): CounterfoilError => failure("signer_failed", { problem });
