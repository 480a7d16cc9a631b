import type { FeatureBuild } from "../../toolkit/feature.ts";
import { buildProviders } from "./providers/build.ts";

export default {
  entryPoints: { "mail-reader": "host-node/features/mail/import/reader-thread.ts" },
  build: buildProviders,
} satisfies FeatureBuild;
