// Gathers a listing's rows across its pages.

import { sha256 } from "@noble/hashes/sha2.js";
import { BoundedMap } from "../../base/bounded-map.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import { failure, invalidInput } from "../../base/errors/failure.ts";
import { toHex } from "../../base/values/hex.ts";
import { encodeJson } from "../../base/values/json.ts";
import { quote, shorten } from "../../base/values/label.ts";
import type { ApprovedRequest, Wire } from "../../net/wire/wire.ts";
import type { Page } from "../contract/page.ts";
import { DEFAULT_BUDGET, foldText, type Observation, type Tokenizer } from "../observe/index.ts";
import { type Chosen, chooseListing, sameListing } from "./choose.ts";
import { csvFile } from "./csv.ts";
import type { Row } from "./listing.ts";
import { nextControl } from "./next-page.ts";
import { fitRows } from "./reply.ts";
import type { ExtractRequest } from "./request.ts";

const KEPT_CURSORS = 4;

/** What an extraction needs of its session. */
export type ExtractionPorts = {
  now(): { page: Page; state: string; engine?: string };
  /** A ref's index among the page's units. */
  locate(ref: string): number;
  /** Clicks the unit at that index, and makes the page that results the session's. An `approved` click is only resumed. */
  click(index: number, approved?: ApprovedRequest): Promise<void>;
  wire: Wire;
  tokenizer: Tokenizer;
};

/** An extraction so far. */
type Progress = {
  /** The listing on the last page that was read. */
  chosen: Chosen;
  columns: string[];
  /** The columns that the caller asked for. */
  wanted?: string[];
  /** The rows that the caller does not have yet. */
  rows: Row[];
  /** The addresses of the pages that were read. */
  visited: string[];
  /** A digest of what each of them said. */
  digests: string[];
  /** The index of the control that leads on. */
  next?: number;
  /** How many pages this call has read. */
  pages: number;
  problem?: string;
};

/** One session's extractions, and the cursors that carry them on. */
export class Extractions {
  readonly #cursors = new BoundedMap<Progress & { state: string }>(KEPT_CURSORS);
  #count = 0;
  /** A call that stopped for an approval. Made again, it must still have the rows of the pages that it has left. */
  #waiting?: { request: string; progress: Progress };

  async run(request: ExtractRequest, ports: ExtractionPorts): Promise<Observation> {
    const { pages: limit = 1, budget = DEFAULT_BUDGET, file } = request;
    let approved = await ports.wire.approved();
    const progress = this.#start(request, ports, approved !== undefined);
    if (request.columns?.length) progress.wanted = request.columns.map((name) => columnNamed(name, progress.columns));
    // A refusal must come before any page is turned, so that the same call can be made again.
    if (file !== undefined) await ports.wire.save(file);

    const hasRoom = (): boolean => file !== undefined || ports.tokenizer.count(csvFile(tableOf(progress))) < budget;
    while (progress.pages < limit && progress.next !== undefined && hasRoom()) {
      this.#waiting = { request: JSON.stringify(request), progress: { ...progress } };
      if (await turnPage(progress, ports, approved)) progress.pages++;
      [approved, this.#waiting] = [undefined, undefined];
    }

    const [columns = [], ...rows] = tableOf(progress);
    const bytes = file === undefined ? undefined : new TextEncoder().encode(csvFile([columns, ...rows]));
    const saved = file === undefined ? undefined : await ports.wire.save(file, bytes);
    const { state, engine } = ports.now();
    const cursor = `${state}x${++this.#count}`;
    const { next, pages, problem } = progress;
    const all = { state, engine, columns, rows, pages, file: saved, cursor, hasNextPage: next !== undefined, problem };
    const { reply, given } = fitRows(all, request, ports.tokenizer);
    if (reply.cursor) {
      const listing = { ...progress.chosen.listing, named: columns, elements: [] };
      const chosen = { ...progress.chosen, listing, rivals: [] };
      this.#cursors.set(cursor, { ...progress, chosen, rows: progress.rows.slice(given), state });
    }
    return reply;
  }

  #start(request: ExtractRequest, ports: ExtractionPorts, isApproved: boolean): Progress {
    const { page, state } = ports.now();
    const waiting = this.#waiting?.request === JSON.stringify(request) ? this.#waiting.progress : undefined;
    if (waiting && (isApproved || waiting.digests.at(-1) === digestOf(page))) return { ...waiting };
    if (request.cursor === undefined) return begin(request, ports);
    const kept = this.#cursors.get(request.cursor);
    if (kept?.state !== state) throw failure("cursor_stale", { why: "the page has changed since" });
    return { ...kept, pages: kept.rows.length > 0 ? 1 : 0 };
  }
}

function begin({ in: place }: ExtractRequest, ports: ExtractionPorts): Progress {
  const { page } = ports.now();
  const chosen = chooseListing(page, place && /^e\d+$/.test(place) ? ports.locate(place) : place?.trim() || undefined);
  const { listing, rivals } = chosen;
  const next = nextControl(page, listing, rivals);
  return {
    chosen,
    columns: listing.columns,
    rows: listing.rows,
    visited: [page.url],
    digests: [digestOf(page)],
    next,
    pages: 1,
  };
}

/** Adds the next page's rows, and returns whether it had any. If it cannot be read, the rows so far still stand. */
async function turnPage(progress: Progress, ports: ExtractionPorts, approved?: ApprovedRequest): Promise<boolean> {
  const { page: before } = ports.now();
  const { next = -1, chosen: earlier, visited } = progress;
  const label = quote(shorten(before.units[next]?.name ?? "", 40));
  const stop = (problem?: string): false => {
    progress.problem = problem;
    return false;
  };
  progress.next = undefined;
  try {
    await ports.click(next, approved);
  } catch (error) {
    if (!(error instanceof CounterfoilError) || error.code.startsWith("approval_")) throw error;
    return stop(`Not all: ${label} gave ${error.code}. Click it with web_act, and extract from there.`);
  }

  const { page } = ports.now();
  if (page.status >= 400) return stop(`Not all: ${label} gave HTTP ${page.status}. Reload, and extract from there.`);
  if (page.url !== before.url && visited.includes(page.url)) return stop();
  const chosen = sameListing(page, earlier);
  if (!chosen) return stop(`${label} led to a page without such rows. Observe it if you expected more.`);
  const { listing, rivals } = chosen;
  const [old, fresh] = [earlier.listing.rows.map(spell), listing.rows.map(spell)];
  const startsAlike = old.every((row, at) => row === fresh[at]);
  // Equal rows on two pages may both be real, but then something else on the pages differs.
  const digest = digestOf(page);
  if (progress.digests.includes(digest)) return stop(`${label} showed a page that was read already, so the list ends.`);

  // "Load more" keeps the rows that were there, and a table with no header cells may repeat its first row as one.
  const hasGrown = startsAlike && (fresh.length > old.length || /more/i.test(label));
  const hasTitles = listing.shape.startsWith("table") && listing.named.length === 0 && !/\d/.test(fresh[0] ?? "0");
  const known = hasGrown ? old.length : hasTitles && fresh[0] === old[0] ? 1 : 0;
  progress.rows = progress.rows.concat(listing.rows.slice(known));
  progress.columns = [...new Set([...progress.columns, ...listing.columns])];
  progress.chosen = chosen;
  progress.digests = [...progress.digests, digest];
  progress.visited = [...visited, page.url];
  const control = nextControl(page, listing, rivals);
  const destination = page.units[control ?? -1]?.destination ?? "";
  const leadsBack = progress.visited.includes(destination) && !destination.includes("#");
  progress.next = leadsBack ? undefined : control;
  return true;
}

const spell = (row: Row): string => [...row.values()].join("\n");
const digestOf = ({ units }: Page): string =>
  toHex(sha256(encodeJson(units.map(({ role, name, value = "" }) => [role, name, value]))));

/** The header, and then the rows. */
function tableOf({ columns, wanted, rows, chosen }: Progress): string[][] {
  const isUsed = (name: string): boolean => chosen.listing.named.includes(name) || rows.some((row) => row.get(name));
  const header = wanted ?? columns.filter(isUsed);
  return [header, ...rows.map((row) => header.map((name) => row.get(name) ?? ""))];
}

/** The column with that name, or the only one whose name holds it. */
function columnNamed(name: string, columns: readonly string[]): string {
  const wanted = foldText(name);
  const holders = columns.filter((column) => foldText(column).includes(wanted));
  const found = holders.find((column) => foldText(column) === wanted) ?? (holders.length === 1 && holders[0]);
  if (found) return found;
  const known = columns.slice(0, 40).map((column) => quote(shorten(column, 40)));
  throw invalidInput("columns", `has ${quote(shorten(name, 40))}, which is not one of ${known.join(", ")}`);
}
