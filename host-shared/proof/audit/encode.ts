// A timeline as text, JSON or CSV, in chunks that can be written as they come.

import type { AuditEvent } from "./event.ts";
import { localDay, localTime } from "./period.ts";

export type TimelineFormat = "text" | "json" | "csv";

type Encoder = { line(event: AuditEvent, previous?: AuditEvent): string; end(isEmpty: boolean): string };

const CHUNK = 16_384;
const COLUMNS = [
  "step",
  "time",
  "role",
  "actor",
  "action",
  "kind",
  "text",
  "change",
  "target",
  "status",
  "approval",
  "approver",
] as const;
/** The byte order mark is what tells Excel that this is UTF-8. */
const CSV_HEADER = `\ufeff${COLUMNS.join(",")}\r\n`;

/** Where a spreadsheet could see a formula or a number begin. In many locales it also splits cells at semicolons. */
const NOT_TEXT = /(?<=^|;)(?=[\s"]*[-=+@＝＋－＠])|^(?=\d[\d.,:/e+\s%-]*$)/gi;

const cell = (value: string | number | boolean | undefined): string =>
  typeof value === "string" ? `"${value.replace(NOT_TEXT, "'").replaceAll('"', '""')}"` : String(value ?? "");

/** Each day has a heading, and a step's later events leave out what its first has said. */
function textLine(event: AuditEvent, previous?: AuditEvent): string {
  const time = Date.parse(event.time);
  const [day, clock] = [localDay(time), localTime(time).split(" ")[1]];
  const isNewDay = !previous || (previous.time !== event.time && localDay(Date.parse(previous.time)) !== day);
  const heading = isNewDay ? `${previous ? "\n" : ""}${day}\n` : "";
  const lead = `${String(event.step).padStart(6)}  ${clock}  ${event.actor.padEnd(9)}`;
  const shown = event.step === previous?.step ? " ".repeat(lead.length) : lead;
  return `${heading}${shown}  ${event.kind.padEnd(9)}  ${event.text}\n`;
}

const ENCODERS: Record<TimelineFormat, Encoder> = {
  text: { line: textLine, end: (isEmpty) => (isEmpty ? "No steps match.\n" : "") },
  json: {
    line: (event, previous) => `${previous ? "," : "["}\n${JSON.stringify(event)}`,
    end: (isEmpty) => (isEmpty ? "[]\n" : "\n]\n"),
  },
  csv: {
    line: (event, previous) => `${previous ? "" : CSV_HEADER}${COLUMNS.map((name) => cell(event[name])).join(",")}\r\n`,
    end: (isEmpty) => (isEmpty ? CSV_HEADER : ""),
  },
};

/**
 * A timeline as text. If the history turns out to be damaged, all that came before is given out first.
 * A `chunkSize` of zero holds no event back, which suits a search.
 * @example for await (const text of encodeTimeline(timeline(history), "csv")) process.stdout.write(text);
 */
export async function* encodeTimeline(
  events: AsyncIterable<AuditEvent>,
  format: TimelineFormat,
  chunkSize = CHUNK,
): AsyncGenerator<string> {
  const { line, end } = ENCODERS[format];
  let chunk = "";
  let previous: AuditEvent | undefined;
  try {
    for await (const event of events) {
      chunk += line(event, previous);
      previous = event;
      if (chunk.length < chunkSize) continue;
      yield chunk;
      chunk = "";
    }
  } catch (error) {
    yield chunk;
    throw error;
  }
  yield chunk + end(previous === undefined);
}
