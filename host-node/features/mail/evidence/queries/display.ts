// Answers for a model and for a person. What a sender or a page wrote is quoted in both, so it cannot pose as ours.

import * as z from "zod/mini";
import { printable } from "../../../../../host-shared/base/values/printable.ts";
import { count } from "../../../../../host-shared/base/values/wording.ts";
import type { Display } from "../../../../../host-shared/catalog/envelope.ts";
import { tableOr } from "../../../../../host-shared/catalog/envelope.ts";

const party = z.object({ address: z.string(), name: z.optional(z.string()) });

const result = z.partial(
  z.looseObject({
    kind: z.enum(["person", "conversation"]),
    address: z.string(),
    citation: z.string(),
    name: z.string(),
    conversation: z.string(),
    time: z.string(),
    direction: z.enum(["in", "out"]),
    from: party,
    to: z.array(party),
    cc: z.array(party),
    moreRecipients: z.int(),
    subject: z.string(),
    attachments: z.int(),
    url: z.string(),
    title: z.string(),
    offset: z.int(),
    snippet: z.string(),
    text: z.string(),
    nextOffset: z.int(),
    messages: z.int(),
    type: z.string(),
    size: z.int(),
    hash: z.string(),
  }),
);

const gaps = z.partial(
  z.object({
    skipped: z.int(),
    unreadable: z.int(),
    unfinishedSources: z.int(),
    mailPrunedBefore: z.int(),
    pagesPrunedBefore: z.int(),
  }),
);

export const answer = z.looseObject({
  untrusted: z.literal(true),
  status: z.optional(z.enum(["resolved", "ambiguous", "none"])),
  cited: z.optional(z.string()),
  results: z.array(result),
  coverage: z.extend(gaps, { complete: z.boolean(), messages: z.int() }),
  cursor: z.optional(z.string()),
  budget: z.object({ limit: z.int(), used: z.int() }),
  step: z.int(),
});

export type EvidenceAnswer = z.output<typeof answer>;
type Result = z.output<typeof result>;

/** One line of JSON. Budgets are measured on this. */
export const answerText = (value: object): string => printable(JSON.stringify(value));

const quoted = (text = ""): string => printable(JSON.stringify(text));
const partyText = ({ address = "", name }: Partial<z.output<typeof party>>): string =>
  name ? `${quoted(name)} <${printable(address)}>` : printable(address);

export function showItems(data: EvidenceAnswer): Display {
  const items = data.results.flatMap((item) => [...showItem(item), ""]);
  return [...(items.length > 0 ? items : ["Nothing matches."]), showCoverage(data)];
}

export function showCandidates(data: EvidenceAnswer): Display {
  const rows = data.results.map((each) => [
    each.conversation ? `${each.conversation} ${quoted(each.subject)}` : partyText(each),
    String(each.messages),
    `${each.citation} ${each.time}`,
  ]);
  const warning = data.status === "ambiguous" ? ["It could mean more than one. More words, or --kind, narrow it."] : [];
  return [...warning, ...tableOr("Nothing matches.", ["Who or what", "Messages", "Newest"], rows), showCoverage(data)];
}

export function showAttachments(data: EvidenceAnswer): Display {
  const rows = data.results.map(({ citation = "", size = 0, type = "", name }) => [
    citation,
    count(size, "byte"),
    quoted(name),
    quoted(type),
  ]);
  return [...tableOr("There are no such attachments.", ["Citation", "Size", "Name", "Type"], rows), showCoverage(data)];
}

function showItem(item: Result): Display {
  const {
    citation,
    conversation,
    time,
    direction,
    from,
    to = [],
    cc = [],
    moreRecipients,
    attachments,
    url,
    nextOffset,
  } = item;
  const facts = [
    citation,
    time,
    direction,
    conversation && `in conversation ${conversation}`,
    attachments && count(attachments, "attachment"),
  ];
  const recipients = [...[...to, ...cc].map(partyText), ...(moreRecipients ? [`${moreRecipients} more`] : [])];
  const body = (item.snippet ?? item.text ?? "").trimEnd().replaceAll("\t", "    ");
  const lines = [
    `  ${quoted(item.subject ?? item.title)}`,
    url && `  ${printable(url)}`,
    from && `  from ${partyText(from)}`,
    recipients.length > 0 && `  to ${recipients.join(", ")}`,
    ...(body ? body.split(/\r?\n/).map((line) => `  | ${line}`) : []),
    nextOffset && `  More: counterfoil evidence context ${citation} --offset ${nextOffset}`,
  ];
  return [{ tone: "strong", text: facts.filter(Boolean).join("  ") }, lines.filter(Boolean).join("\n")];
}

function showCoverage({ coverage }: EvidenceAnswer): Display[number] {
  const { messages, skipped, unreadable, unfinishedSources, mailPrunedBefore, pagesPrunedBefore } = coverage;
  const sentences = [
    `The vault holds ${count(messages, "message")}.`,
    skipped && `${count(skipped, "message")} could not be read when imported.`,
    unreadable && `The blobs of ${count(unreadable, "message")} are missing or damaged: counterfoil verify`,
    unfinishedSources && `Importing or syncing is not finished for ${count(unfinishedSources, "source")}.`,
    mailPrunedBefore && `Mail added before step ${mailPrunedBefore} was pruned.`,
    pagesPrunedBefore && `Pages read before step ${pagesPrunedBefore} were pruned.`,
  ];
  return { tone: "faint", text: sentences.filter(Boolean).join(" ") };
}
