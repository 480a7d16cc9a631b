import { expect, test } from "vitest";
import vectors from "../../../docs/vectors.json" with { type: "json" };
import type { Platform } from "../../../host-shared/base/ports.ts";
import { isSigned } from "../../../host-shared/base/signature.ts";
import { verifyEd25519, verifyInScript } from "./ed25519.ts";

test.each(vectors.signatures)("with and without WebCrypto: $what", async ({ publicKey, signature, valid }) => {
  for (const check of [verifyEd25519, verifyInScript]) {
    expect(await isSigned({ verifyEd25519: check } as Platform, publicKey, vectors.message, signature)).toBe(valid);
  }
});
