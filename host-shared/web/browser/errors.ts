import { defineErrors } from "../../base/errors/failure.ts";
import { quote } from "../../base/values/label.ts";

const REOPEN = "It was closed, and nothing else was harmed. Open a URL to go on.";

/** Makes an error with one of the codes of the browser engine, or with a common one. */
export const failure = defineErrors({
  browser_off: () => "The browser engine is off. The operator can turn it on: counterfoil config set web.browser auto",
  /** `path` is the setting, where that names a program. */
  browser_missing: ({ path }: { path?: string }) =>
    `${path ? `web.browser names ${path}, which is not a program` : "No Chrome, Chromium or Edge was found"}. ` +
    "The operator can install one (on Debian: apt install chromium-headless-shell), " +
    "or name it: counterfoil config set web.browser PATH",
  browser_failed: ({ problem }: { problem: string }) => `The browser ${problem}. Open the page again to start afresh.`,
  target_covered: ({ name, by }: { name?: string; by: string }) =>
    `${name ? quote(name) : "The target"} is covered by ${quote(by)}. Close or move that first.`,
  target_gone: ({ name }: { name?: string }) =>
    `${name ? quote(name) : "The target"} is no longer shown as it was: the page has changed. Observe it again.`,
  dialog_open: ({ message }: { message: string }) =>
    `The page waits for an answer to ${quote(message)}. Send {"do": "dialog", "accept": true}, or false.`,
  no_download: () => "That gave no file to save. Observe the page, which may have changed or be asking something.",
  no_dialog: () => "No confirm or prompt is open. For a dialog that the page draws, click one of its buttons.",
  page_unresponsive: ({ seconds }: { seconds: number }) =>
    `The page's scripts kept it busy for over ${seconds} seconds. ${REOPEN}`,
  page_crashed: () => `The page crashed, or ran out of memory. ${REOPEN}`,
});
