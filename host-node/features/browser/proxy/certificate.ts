import { createHash, KeyObject, webcrypto } from "node:crypto";
import type { SecureContext } from "node:tls";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** A key that lives in memory for one browser's life. That browser alone trusts it, for any host. */
export type ProxyIdentity = { keyHash: string; secureContext(): Promise<SecureContext> };

export async function createIdentity(): Promise<ProxyIdentity> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const publicKey = KeyObject.from(keys.publicKey).export({ type: "spki", format: "der" });
  let context: Promise<SecureContext> | undefined;
  return {
    keyHash: createHash("sha256").update(publicKey).digest("base64"),
    secureContext: () => (context ??= certify(keys)),
  };
}

async function certify(keys: webcrypto.CryptoKeyPair): Promise<SecureContext> {
  const [{ X509CertificateGenerator }, tls] = await Promise.all([import("@peculiar/x509"), import("node:tls")]);
  const certificate = await X509CertificateGenerator.createSelfSigned(
    { name: "CN=Counterfoil", keys: keys as CryptoKeyPair, signingAlgorithm: ALGORITHM },
    webcrypto as Crypto,
  );
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return tls.createSecureContext({ key, cert: certificate.toString("pem") });
}
