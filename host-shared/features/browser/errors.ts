import { defineErrors } from "../../base/errors/failure.ts";

/** Makes an error with one of the browser engine's codes, or with a common one. */
export const failure = defineErrors({
  browser_off: () => "The browser engine is off. The operator can turn it on: counterfoil config set web.browser auto",
  /** `path` is the setting, where that names a program. */
  browser_missing: ({ path }: { path?: string }) =>
    `${path ? `web.browser names ${path}, which is not a program` : "No Chrome, Chromium or Edge was found"}. ` +
    "The operator can install one (on Debian: apt install chromium-headless-shell), " +
    "or name it: counterfoil config set web.browser PATH",
  browser_failed: ({ problem }: { problem: string }) => `The browser ${problem}. Open the page again to start afresh.`,
});
