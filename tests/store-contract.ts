// What every store must do. It needs no test runner, so that it runs in a browser too.

import type { OpenStore, Store } from "../host-shared/base/ports.ts";
import { fromUtf8, utf8 } from "../host-shared/base/values/json.ts";

function same(actual: unknown, expected: unknown): void {
  const [found, wanted] = [actual, expected].map((value) => JSON.stringify(value));
  if (found !== wanted) throw new Error(`Expected ${wanted}, and found ${found}.`);
}

async function read(store: OpenStore, from?: number): Promise<string[]> {
  const all: string[] = [];
  for await (const batch of store.entries(from)) all.push(...batch.map(fromUtf8));
  return all;
}

/** Writes, and then checks both before and after opening the store again. */
const lasting =
  (write: (store: OpenStore) => Promise<unknown>, check: (store: OpenStore) => Promise<unknown>) =>
  async (store: Store): Promise<void> => {
    const first = await store.open();
    await write(first)
      .then(() => check(first))
      .finally(() => first.close());
    const second = await store.open();
    await check(second).finally(() => second.close());
  };

const ENTRIES = Array.from({ length: 300 }, (_, sequence) => `{"receipt":{"sequence":${sequence}}}`);
const [KEPT, REMOVED, ABSENT] = ["a", "b", "c"].map((digit) => digit.repeat(64)) as [string, string, string];
const NAMES = ["key", "Key", "../jar/é😀"];

export const STORE_CONTRACT: Record<string, (store: Store) => Promise<void>> = {
  "starts empty": lasting(
    async () => {},
    async (store) =>
      same([store.length, await read(store), await store.loadSnapshot(), store.notices], [0, [], null, []]),
  ),

  "reads entries in order from any sequence": lasting(
    async (store) => {
      for (let at = 0; at < ENTRIES.length; at += 2) await store.append(ENTRIES.slice(at, at + 2).map(utf8));
    },
    async (store) => {
      same(store.length, ENTRIES.length);
      for (const from of [0, 1, 2, 255, 299, 300, 301]) same(await read(store, from), ENTRIES.slice(from));
    },
  ),

  "keeps blobs, and counts those that it removes": lasting(
    async (store) => {
      await Promise.all([KEPT, KEPT, REMOVED].map((hash) => store.putBlob(hash, utf8("[blob]").subarray(1, 5))));
      same(await store.removeBlobs([REMOVED, ABSENT]), 1);
    },
    async (store) => same([fromUtf8((await store.blob(KEPT))!), await store.blob(REMOVED)], ["blob", null]),
  ),

  "keeps the latest snapshot": lasting(
    async (store) => {
      for (const sequence of [1, 2]) await store.saveSnapshot({ sequence, trees: utf8(`trees ${sequence}`) });
    },
    async (store) => {
      const snapshot = (await store.loadSnapshot())!;
      same([snapshot.sequence, fromUtf8(snapshot.trees)], [2, "trees 2"]);
    },
  ),

  "keeps private values under any name": lasting(
    async (store) => {
      for (const name of [...NAMES, "gone"]) await store.private.set(name, name);
      await store.private.set("gone", undefined);
    },
    async (store) =>
      same(await Promise.all([...NAMES, "gone"].map((name) => store.private.get(name))), [...NAMES, null]),
  ),

  "has one writer at a time": async (store) => {
    const first = await store.open();
    same(await store.open().catch((error) => error.code), "vault_busy");
    await first.close();
    await (await store.open()).close();
  },
};
