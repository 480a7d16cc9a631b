export type Figure = { name: string; value: number; unit: string };

const format = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export function heading(title: string): void {
  console.log(`\n${title}\n${"-".repeat(title.length)}`);
}

export function figure({ name, value, unit }: Figure, remark = ""): void {
  console.log(`${name.padEnd(54)} ${format(value).padStart(9)} ${unit.padEnd(7)} ${remark}`.trimEnd());
}

/** Prints a figure, and under it its ratio to each reference from the same run, beside the target for that ratio. */
export function compare(measured: Figure, ...references: (Figure & { atLeast?: number; atMost?: number })[]): void {
  figure(measured);
  for (const { atLeast, atMost, ...reference } of references) {
    const ratio = measured.value / reference.value;
    const met = ratio >= (atLeast ?? 0) && ratio <= (atMost ?? Number.POSITIVE_INFINITY);
    const bound = atLeast === undefined ? atMost && `at most ${format(atMost)}` : `at least ${format(atLeast)}`;
    const target = bound ? `, target ${bound}: ${met ? "met" : "MISSED"}` : "";
    figure({ ...reference, name: `  beside ${reference.name}` }, `ratio ${format(ratio)}${target}`);
  }
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Milliseconds that a task takes. */
export async function timed(task: () => unknown): Promise<number> {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

/** Calls a second, over `count` calls of which `inFlight` are under way at once. */
export async function rate(count: number, inFlight: number, call: (index: number) => unknown): Promise<number> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await call(next++);
  };
  return (1000 * count) / (await timed(() => Promise.all(Array.from({ length: inFlight }, worker))));
}
