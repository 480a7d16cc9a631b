import type { Storage } from "counterfoil/dapp";

export type PageRequest = { limit?: number; cursor?: string };

/** There is a `cursor` only while there is more to read. */
export type Page<Value> = { items: Value[]; more: { cursor?: string } };

const DEFAULT_LIMIT = 20;
const BATCH = 32;
/** Characters of JSON looked at for one page, which keeps it inside the limits on fuel and on a result's size. */
const MAX_EXAMINED = 200_000;

/** A key part under which higher numbers are listed first. */
export function newestFirst(id: number): string {
  return String(Number.MAX_SAFE_INTEGER - id).padStart(16, "0");
}

/** Counts from 1, and never gives a number twice. */
export async function nextId(storage: Storage): Promise<number> {
  const id = ((await storage.read<number>("last")) ?? 0) + 1;
  await storage.write("last", id);
  return id;
}

/** The next values under a prefix that `wanted` accepts. Where they are large or rare, a page ends early. */
export async function readPage<Value>(
  storage: Storage,
  prefix: string,
  { limit = DEFAULT_LIMIT, cursor }: PageRequest,
  wanted: (value: Value) => boolean = () => true,
): Promise<Page<Value>> {
  const items: Value[] = [];
  let after = prefix + (cursor ?? "");
  for (let examined = 0; ; ) {
    const batch = await storage.list<Value>(prefix, { after, limit: BATCH });
    for (const { key, value } of batch) {
      if (items.length === limit || examined > MAX_EXAMINED)
        return { items, more: { cursor: after.slice(prefix.length) } };
      if (wanted(value)) items.push(value);
      examined += JSON.stringify(value).length;
      after = key;
    }
    if (batch.length < BATCH) return { items, more: {} };
  }
}
