// What servers and filters write on mail that they take for forged or for spam.
// A mark counts wherever it stands, since a sender who adds one only holds up the reply to their own message.

import { decodeWords, type Header } from "postal-mime";

export const FILED_AS_JUNK = "was filed as junk";

const YES = /^(?:yes|true|1|spam)\b/i;
/** RFC 8601's header, and the names under which relays keep an earlier one. */
const RESULTS = /(?:^|-)authentication-results(?:-original)?$/;
const DMARC_FAILED = /(?:^|[;\s])dmarc\s*(?:\/\s*\d+\s*)?=\s*(?:fail|reject|quarantine)\b/i;
/** Microsoft's verdict on a sender whose domain has no DMARC policy. */
const COMPOSITE_FAILED = /(?:^|[;\s])compauth\s*=\s*fail\b/i;

const DMARC_MARKS = new Map([
  ["x-dmarc-result", /^fail/i],
  ["x-dmarc-status", /^fail/i],
  ["x-spamd-result", /\bDMARC_POLICY_(?:REJECT|QUARANTINE|SOFTFAIL)\b/],
]);

/** By each header's usual spelling, with the values that mean spam. */
const SPAM_MARKS = Object.entries({
  "X-Spam-Flag": YES,
  "X-Spam-Status": YES,
  "X-Spam": YES,
  "X-Spamd-Result": /^\w+:\s*true\b/i,
  "X-Rspamd-Action": /^(?:reject|add[ _]header|rewrite[ _]subject)/i,
  "X-Bogosity": YES,
  "X-DSPAM-Result": YES,
  "X-MS-Exchange-Organization-SCL": /^[5-9]\b/,
  "X-Forefront-Antispam-Report":
    /\b(?:SCL:\s*[5-9]|SFV:\s*(?:SPM|SKS|SKB|BLK)|CAT:\s*(?:H?SPM|H?PHI?SH|SPOOF|MALW))\b/i,
  "X-Microsoft-Antispam-Mailbox-Delivery": /\bdest:J\b/i,
  "X-Gm-Spam": YES,
  "X-Gm-Phishy": YES,
  "X-Gmail-Labels": /(?:^|,)\s*spam\s*(?:,|$)/i,
  "X-YahooFilteredBulk": /^/,
  Subject: /^(?:\*{2,}\s*spam\s*\*{2,}|\[spam\]|\{spam\??\})/i,
}).map(([name, pattern]) => ({ name, key: name.toLowerCase(), pattern }));

/** Returns why the headers mark a message as suspect, in words that hold nothing of the sender's. */
export function suspicionOf(headers: Header[]): string | undefined {
  const results = headers.filter(({ key }) => RESULTS.test(key)).map(({ value }) => withoutRemarks(value));
  const isMarked = headers.some(({ key, value }) => DMARC_MARKS.get(key)?.test(value));
  if (isMarked || results.some((result) => DMARC_FAILED.test(result))) return "failed DMARC (dmarc=fail)";
  if (results.some((result) => COMPOSITE_FAILED.test(result))) return "failed its sender check (compauth=fail)";
  const mark = SPAM_MARKS.find(({ key, pattern }) =>
    headers.some((header) => header.key === key && pattern.test(decodeWords(header.value).trim())),
  );
  return mark && `is marked as spam (${mark.name})`;
}

/** Drops RFC 5322's comments and quoted strings. One that never ends could hide a result, so the text is then kept whole. */
function withoutRemarks(value: string): string {
  let [kept, depth, isQuoted] = ["", 0, false];
  for (const [token] of value.matchAll(/\\.|["()]|[^\\"()]+/gs)) {
    if (token === '"' && depth === 0) isQuoted = !isQuoted;
    else if (isQuoted) continue;
    else if (token === "(") depth++;
    else if (token === ")" && depth > 0) kept += --depth === 0 ? " " : "";
    else if (depth === 0) kept += token;
  }
  return depth > 0 || isQuoted ? value : kept;
}
