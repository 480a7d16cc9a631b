import { expect, it } from "vitest";
import { failure } from "../../base/errors/failure.ts";
import { utf8 } from "../../base/values/json.ts";
import { PlaybackWire } from "./playback.ts";
import { questionFor, type WireRecord } from "./record.ts";

const request = { method: "POST", url: "https://example.org/", headers: { a: "1", b: "2" }, body: utf8("x") };
const record: WireRecord = [
  { asked: questionFor(request), answer: { url: request.url, status: 200, headers: {}, method: "POST", body: "page" } },
  { asked: { call: "upload", path: "a" }, error: { code: "file_error", data: { path: "a", problem: "ENOENT" } } },
];
const playback = () => new PlaybackWire(record, async (hash) => utf8(hash));

it("gives the sealed answers and errors, and misses what is not asked for", async () => {
  const wire = playback();
  expect(await wire.approved()).toBeUndefined();
  expect((await wire.fetch({ ...request, headers: { b: "2", a: "1" } })).body).toEqual(utf8("page"));
  expect(() => wire.finish()).toThrow("is not asked for");
  await expect(wire.upload("a")).rejects.toMatchObject({ code: "file_error" });
  wire.finish();
});

it.each([{ method: "PUT" }, { url: "https://example.org/a" }, { headers: {} }, { body: utf8("y") }])(
  "reports a request that differs in %o, even if the engine swallows the error",
  async (change) => {
    const wire = playback();
    await expect(wire.fetch({ ...request, ...change })).rejects.toMatchObject({ code: "effect_mismatch" });
    await wire.upload("a").catch(() => {});
    expect(() => wire.finish()).toThrow("not what was sealed");
  },
);

it("reports a pruned body as such", async () => {
  const wire = new PlaybackWire(record, (hash) => Promise.reject(failure("blob_missing", { hash })));
  await wire.fetch(request).catch(() => {});
  expect(() => wire.finish()).toThrow("pruned");
});
