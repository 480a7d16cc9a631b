// From what a tab captured to what is sealed: without secrets, and as a change to the page before.

import type { Fault } from "../../../../host-shared/base/values/entry.ts";
import type { Json } from "../../../../host-shared/base/values/json.ts";
import { changesBetween, type PageFacts, type Row } from "../../../../host-shared/web/browser/rows.ts";
import type { TabAnswer } from "../../../../host-shared/web/browser/sealed-tab.ts";
import { brief } from "../../../../host-shared/web/contract/page.ts";
import { Display } from "../../../../host-shared/web/contract/visibility.ts";
import type { Traffic } from "../proxy/traffic.ts";
import type { Capture } from "./capture/capture.ts";
import { holdersOfSecrets, originOf, redacted, redactRows } from "./capture/redact.ts";
import type { Dialog } from "./window/window.ts";

const STILL_CHANGING = "The page is still changing. Observe it again, or use expect to wait for a text.";
const COVERED = "A dialog covers the rest of the page.";
/** No element of a page has it. */
const DIALOG_HANDLE = 0xffff_fff0;
/** The errors whose data can hold a page's words. */
const QUOTING = new Set([
  "target_covered",
  "target_gone",
  "dialog_open",
  "unknown_option",
  "invalid_form",
  "not_repeatable",
]);

export type PageState = { capture: Capture; isQuiet: boolean; wasPosted: boolean; dialog?: Dialog };

export class Answers {
  /** The notices of the last page that the one before it did not have. */
  newNotices: string[] = [];
  readonly #traffic: Traffic;
  #last = { load: "", facts: "", rows: [] as string[], status: 200 };
  #shown: { raw: readonly Row[]; rows: readonly Row[] } = { raw: [], rows: [] };

  constructor(traffic: Traffic) {
    this.#traffic = traffic;
  }

  /** The elements of the last page that show a secret. */
  get holdersOfSecrets(): number[] {
    return holdersOfSecrets(this.#shown.raw, this.#shown.rows);
  }

  /** Undefined if the page is as it was last sealed. */
  async page({ capture, isQuiet, wasPosted, dialog }: PageState): Promise<TabAnswer["page"]> {
    const raw = dialog ? [...capture.rows, ...rowsOfDialog(dialog)] : capture.rows;
    const shown = await redactRows(raw, (origin) => this.#traffic.redactor(origin));
    const last = this.#last;
    const isNew = capture.load !== last.load;
    const status = isNew ? (this.#traffic.statusOf(capture.url) ?? 200) : last.status;
    const notices = [dialog ? noticeOf(dialog) : capture.modal && COVERED, !isQuiet && STILL_CHANGING];
    const facts: PageFacts = {
      url: shown[0]?.[5]?.frame?.url ?? "about:blank",
      status,
      notices: notices.filter((notice) => typeof notice === "string"),
      isAnswer: wasPosted || status >= 400,
      modal: capture.modal,
    };
    this.newNotices = facts.notices.filter(
      (notice) => notice === STILL_CHANGING || !last.facts.includes(JSON.stringify(notice)),
    );
    const rows = shown.map((row) => JSON.stringify(row));
    this.#last = { load: capture.load, facts: JSON.stringify(facts), rows, status };
    this.#shown = { raw, rows: shown };
    const isSame = rows.length === last.rows.length && rows.every((row, at) => row === last.rows[at]);
    if (!isNew && isSame && this.#last.facts === last.facts) return undefined;
    return { ...facts, isNew: isNew || undefined, rows: changesBetween(last.rows, rows) };
  }

  /** Takes the secrets out of a remark and an error, which can quote the page at `url`. */
  async words(url: string, remark: string, fault?: Fault): Promise<Pick<TabAnswer, "remark" | "error">> {
    const quotes = fault && QUOTING.has(fault.code);
    if (!remark && !quotes) return { error: fault };
    return redacted(await this.#traffic.redactor(originOf(url)), (swap) => {
      // Only now, or half of a secret could be left.
      const shorten = fault?.code.startsWith("target_") ? brief : String;
      const mapText = (_: string, value: Json): Json => (typeof value === "string" ? shorten(swap(value)) : value);
      const error = quotes ? { ...fault, data: JSON.parse(JSON.stringify(fault.data, mapText)) } : fault;
      return { remark: remark ? swap(remark) : undefined, error };
    });
  }
}

/** A dialog of the browser's own is shown as an alert at the end of the page. */
function rowsOfDialog({ type, message }: Dialog): Row[] {
  const text = type === "beforeunload" ? "Leave this page? Changes may not be saved." : message;
  return [
    [1, "div", DIALOG_HANDLE, Display.boxed, ["role", "alert"]],
    [2, text],
  ];
}

const noticeOf = ({ type }: Dialog): string =>
  `The page waits for an answer to its ${type} dialog. Send {"do": "dialog", "accept": true}, or false` +
  (type === "prompt" ? ', with the text as "value".' : ".");
