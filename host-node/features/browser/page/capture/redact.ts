// A page in a browser holds real secrets, so they are taken out of all that is read from it.

import { URL } from "../../../../../host-shared/base/text/url.ts";
import { utf8 } from "../../../../../host-shared/base/values/json.ts";
import type { Redactor } from "../../../../../host-shared/net/secrets/redactor.ts";
import { type ElementRow, isTextRow, type Row } from "../../../../../host-shared/web/browser/rows.ts";
import type { Handle } from "../../../../../host-shared/web/contract/snapshot.ts";
import { CONCEALED } from "./controls.ts";

/** No pattern matches across it. */
const BETWEEN = "\n<\0>\n";
const ADDRESSES = new Set(["href", "src", "action"]);

type Swap = (text: string, isAddress?: boolean) => string;
export type RedactorAt = (origin: string) => Promise<Redactor>;

export const originOf = (url: string): string => URL.parse(url)?.origin ?? "null";

/** Runs `map` twice: once to gather its texts, which are then searched as one, and once with what replaces each. */
export async function redacted<Value>(redactor: Redactor, map: (swap: Swap) => Value): Promise<Value> {
  // In quotation marks, an address is not taken for an example in prose.
  const keyOf: Swap = (text, isAddress) => (isAddress ? `"${text}` : ` ${text}`).replaceAll("\0", "").toWellFormed();
  const keys = new Set<string>();
  map((text, isAddress) => {
    keys.add(keyOf(text, isAddress));
    return text;
  });
  const bytes = await redactor.body(utf8([...keys].join(BETWEEN)), "text/plain; charset=utf-8");
  const texts = new TextDecoder().decode(bytes).split(BETWEEN);
  if (keys.size > 0 && texts.length !== keys.size) throw new Error("Redacting joined two of a page's texts.");
  const swaps = new Map([...keys].map((key, at) => [key, texts[at] as string]));
  return map((text, isAddress) => (swaps.get(keyOf(text, isAddress)) as string).slice(1));
}

/** Each origin that has a frame in the page has its own cookies and tokens to look for. */
export async function redactRows(rows: readonly Row[], redactorAt: RedactorAt): Promise<Row[]> {
  const origins = new Set(rows.flatMap((row) => (row[5]?.frame ? [originOf(row[5].frame.url)] : [])));
  if (origins.size > 1) origins.delete("null");
  let result = [...rows];
  const [first, ...others] = origins;
  if (first !== undefined)
    result = await redacted(await redactorAt(first), (swap) => rows.map((row) => mapRow(row, swap)));
  for (const origin of others) {
    const within = indexesIn(rows, origin);
    const mapped = await redacted(await redactorAt(origin), (swap) =>
      within.map((at) => mapRow(rows[at] as Row, swap)),
    );
    for (const [nth, at] of within.entries()) result[at] = mapped[nth] as Row;
  }
  return result;
}

/** The rows of an origin's frames. */
function indexesIn(rows: readonly Row[], origin: string): number[] {
  let depth = Number.POSITIVE_INFINITY;
  return [...rows.keys()].filter((at) => {
    const row = rows[at] as Row;
    if (row[0] <= depth)
      depth = row[5]?.frame && originOf(row[5].frame.url) === origin ? row[0] : Number.POSITIVE_INFINITY;
    return row[0] >= depth;
  });
}

function mapRow(row: Row, swap: Swap): Row {
  if (isTextRow(row)) return [row[0], swap(row[1])];
  const [depth, tag, handle, display, attributes, details] = row;
  const values = attributes.map((text, at) => {
    const name = attributes[at - 1] ?? "";
    // Someone's password is "password", and their login page must keep its password field.
    return at % 2 === 0 || name === "type" ? text : swap(text, ADDRESSES.has(name));
  });
  const mapped: ElementRow = [depth, tag, handle, display, values];
  if (!details) return mapped;
  const { frame, control } = details;
  mapped[5] = {
    ...details,
    frame: frame && { url: swapInAddress(frame.url, swap), baseUrl: swapInAddress(frame.baseUrl, swap) },
    control: control && {
      ...control,
      value: control.value && swap(control.value),
      complaint: control.complaint && swap(control.complaint),
      options: control.options?.map((option) => ({ ...option, label: swap(option.label) })),
    },
  };
  return mapped;
}

/** The origin is left alone, since a password that is also the site's name must not change where a page is. */
function swapInAddress(url: string, swap: Swap): string {
  const origin = url.startsWith(originOf(url)) ? originOf(url) : "";
  return origin + swap(url.slice(origin.length), true);
}

/** The elements that show something which `shown` does not. */
export function holdersOfSecrets(rows: readonly Row[], shown: readonly Row[]): Handle[] {
  const holders = new Set<Handle>();
  const path: Handle[] = [];
  const visibleIn = (row: Row | undefined): string =>
    !row || isTextRow(row)
      ? (row?.[1] ?? "")
      : JSON.stringify([
          row[5]?.control?.value,
          row[5]?.control?.options,
          row[4].filter((_, at) => /^(?:placeholder|value|alt)$/.test(row[4][at - 1] ?? "")),
        ]);
  for (const [at, row] of rows.entries()) {
    if (!isTextRow(row)) path[row[0]] = row[2];
    const isSecret = visibleIn(row) !== visibleIn(shown[at]) || row[5]?.control?.value === CONCEALED;
    if (isSecret) holders.add(path[isTextRow(row) ? row[0] - 1 : row[0]] as Handle);
  }
  return [...holders];
}
