import { host } from "./host.ts";
import { slice } from "./intrinsics.ts";

const WARM_UP = 12;

/** sfc32 on the run's seed, which is asked for only on first use. docs/dapps.md specifies it. */
export function createRandom(): () => number {
  let [a, b, c, counter] = [0, 0, 0, 0];
  let seeded = false;

  function next(): number {
    const output = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + output) | 0;
    return output;
  }

  function sow(hex: string): void {
    const word = (index: number): number => +`0x${slice(hex, index * 8, index * 8 + 8)}` | 0;
    a = word(0);
    b = word(1);
    c = word(2);
    counter = word(3);
    for (let round = 0; round < WARM_UP; round++) next();
    seeded = true;
  }

  return () => {
    if (!seeded) sow(host.seed());
    return ((next() >>> 5) * 0x4000000 + (next() >>> 6)) / 0x20000000000000;
  };
}
