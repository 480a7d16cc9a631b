import { defineErrors } from "../../base/errors/failure.ts";
import { quote } from "../../base/values/label.ts";

const REOPEN = "It was closed, and nothing else was harmed. Open a URL to go on.";

/** Makes an error with one of the codes of a browser's tab, or with a common one. */
export const failure = defineErrors({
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
