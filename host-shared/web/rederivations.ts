import type { Rederivation } from "../proof/verify/rederivation.ts";

/** What every host hands to the verifier. */
export const REDERIVATIONS: Rederivation[] = [
  {
    covers: ({ action }) => action.startsWith("web."),
    // The web engine is large, and many logs have no use for it.
    load: async (platform, readBlob) => (await import("./rederive.ts")).createRederiver(platform, readBlob),
  },
];
