import type { ProviderManifest } from "../contract/provider.ts";

export const manifest: ProviderManifest = {
  name: "IMAP and SMTP",
  version: "1.0.0",
  protocol: { min: 1, max: 1 },
  capabilities: ["read", "events", "send", "reconcile"],
  secrets: ["password"],
  // Time for the largest message on a slow line. A silent server is given up on sooner.
  timeoutSeconds: 600,
};
