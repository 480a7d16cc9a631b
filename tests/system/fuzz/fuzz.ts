// A quick seeded run in `npm test`. `npm run fuzz` gives each property FUZZ_SECONDS, from a fresh seed.

import fc from "fast-check";

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);

export async function fuzz<Values>(property: fc.IRawProperty<Values>, quickRuns: number): Promise<void> {
  const seed = Number(process.env.SEED ?? Date.now() % 2 ** 31);
  const long = { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: 1000 * seconds, seed };
  await fc.assert(property, seconds > 0 ? long : { numRuns: quickRuns });
}

export const anywhere = fc.noBias(fc.nat());

export const oddValue = fc.oneof(
  fc.constantFrom(undefined, null, true, -1, 0, 2 ** 31, 2 ** 53 - 1, "", "\0", "x".repeat(3000)),
  fc.constantFrom("../../private/key", "0".repeat(64), [], {}, [[]], [null], [""]),
  fc.dictionary(fc.constantFrom("__proto__", "toString", "length", "a"), fc.integer()),
);

/** Puts a value, or nothing, in the place that a number picks from all those in a JSON tree. */
export function plant<Root>(root: Root, pick: number, value: unknown): Root {
  const places: [any, string][] = [];
  const walk = (node: any) => {
    if (typeof node !== "object" || node === null) return;
    for (const key of Object.keys(node)) {
      places.push([node, key]);
      walk(node[key]);
    }
  };
  walk(root);
  const [parent, key] = places[pick % places.length]!;
  if (value === undefined && !Array.isArray(parent)) delete parent[key];
  else parent[key] = structuredClone(value) ?? null;
  return root;
}

const tellingByte = fc.constantFrom(0, 0x7f, 0x80, 0xc0, 0xed, 0xf4, 0xff, ...Buffer.from('"\\{}[]:,-.e09u '));
const splice = fc.record({
  at: anywhere,
  removed: fc.oneof(fc.nat(2), fc.nat(2000)),
  added: fc.oneof(fc.array(fc.oneof(tellingByte, fc.nat(255)), { maxLength: 6 }), anywhere),
});

/** The bytes with a few runs replaced, by new bytes or by a stretch from elsewhere in them. */
export function mutated(bytes: Uint8Array): fc.Arbitrary<Buffer<ArrayBuffer>> {
  return fc.array(splice, { minLength: 1, maxLength: 3 }).map((splices) =>
    splices.reduce((now, { at, removed, added }) => {
      const start = at % (now.length + 1);
      const fresh = Array.isArray(added)
        ? Buffer.from(added)
        : now.subarray(added % (now.length + 1)).subarray(0, removed);
      return Buffer.concat([now.subarray(0, start), fresh, now.subarray(start + removed)]);
    }, Buffer.from(bytes)),
  );
}
