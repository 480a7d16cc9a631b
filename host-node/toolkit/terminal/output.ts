// All that the CLI prints passes through here, so nothing from a page, a dApp or a log can steer a terminal.

import { printable, printableLines } from "../../../host-shared/base/values/printable.ts";
import type { Display, JobProgress, Table, TextStyle } from "../../../host-shared/catalog/envelope.ts";

const STYLES: Record<TextStyle, number> = { good: 32, bad: 31, strong: 1, faint: 2 };
const ERASE_LINE = "\r\x1b[K";
const BAR_WIDTH = 24;
const REDRAW_MS = 100;

function render(display: Display, inColour: boolean): string {
  const paint = (text: string, tone: TextStyle): string => (inColour ? `\x1b[${STYLES[tone]}m${text}\x1b[0m` : text);
  const blocks = display.map((block) => {
    if (typeof block === "string") return printableLines(block);
    if ("tone" in block) return paint(printableLines(block.text), block.tone);
    return tableLines(block)
      .map((line, index) => (index === 0 && block.head ? paint(line, "faint") : line))
      .join("\n");
  });
  return blocks.map((block) => (block.endsWith("\n") ? block : `${block}\n`)).join("");
}

function tableLines({ head, rows }: Table): string[] {
  const cells = (head ? [head, ...rows] : rows).map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  return cells.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

let drawnAt: number | undefined;

/** Resolves once the stream has taken it, so that a long listing does not pile up behind a slow reader. */
export function print(stream: NodeJS.WriteStream, display: Display): Promise<void> {
  return write(stream, render(display, Boolean(stream.isTTY) && stream.hasColors()));
}

/** For text that is already safe. */
export function write(stream: NodeJS.WriteStream, text: string): Promise<void> {
  if (drawnAt !== undefined) process.stderr.write(ERASE_LINE);
  drawnAt = undefined;
  return new Promise((resolve) => stream.write(text, () => resolve()));
}

/** One line that rewrites itself, on a terminal only. The next thing printed erases it. */
export function showProgress(what: string, progress?: JobProgress): void {
  if (!process.stderr.isTTY || performance.now() - (drawnAt ?? 0) < REDRAW_MS) return;
  drawnAt = performance.now();
  const filled = progress?.total ? Math.round(BAR_WIDTH * Math.min(1, progress.done / progress.total)) : undefined;
  const bar = filled === undefined ? "" : ` [${"#".repeat(filled).padEnd(BAR_WIDTH, ".")}]`;
  const done = progress ? ` ${progress.done.toLocaleString("en")} ${progress.unit},` : "";
  process.stderr.write(ERASE_LINE + printable(`${what}${bar}${done} ${Math.round(process.uptime())} s`));
}
