import { X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { failure } from "../../../host-shared/base/errors/failure.ts";

/** The text of the PEM file that `network.ca` names. TLS would silently ignore one that holds no certificate. */
export async function trustedAuthorities(path: string): Promise<string> {
  try {
    const certificates = (await readFile(path, "latin1")).match(
      /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g,
    );
    if (certificates) return certificates.map((pem) => new X509Certificate(pem).toString()).join("");
  } catch {}
  const problem = `must name a readable PEM file of certificates, which ${path} is not`;
  throw failure("invalid_config", { key: "network.ca", problem });
}
