import { expect, test } from "vitest";
import { nodePlatform } from "../../../host-node/ports/system/platform.ts";
import { tally } from "../../../tests/support/tally.ts";
import { checkDApp, checkManifest } from "./index.ts";

const withIntent = (intent: unknown) => ({ ...tally.manifest, intents: { "tally.add": intent } }) as any;

test.each([
  [undefined, "the top level must be an object"],
  [[], "the top level must be an object"],
  [{ id: "a" }, "name is required"],
  [{ ...tally.manifest, version: 1 }, "version must be a string"],
  [{ ...tally.manifest, capabilities: ["web", 1] }, "capabilities[1] must be a string"],
  [{ id: "a", capabilites: [] }, "capabilites is not a known key, and may be a slip for capabilities"],
  [{ ID: "a" }, "may be a slip for id"],
  [withIntent("Add"), "intents.tally.add must be an object"],
  [withIntent({ require: [] }), "may be a slip for requires"],
  [withIntent({ input: { properties: { a: { $ref: "#" } } } }), "input.properties.a.$ref is not supported. Use type,"],
  [
    withIntent({ output: { anyOf: [{ minlength: 1 }] } }),
    "anyOf[0].minlength is not a known key, and may be a slip for minLength",
  ],
  [withIntent({ input: { type: "int" } }), "input.type must be one of"],
  [withIntent({ input: { type: [] } }), "input.type must be one of"],
  [withIntent({ input: { items: [{}] } }), "input.items must be an object"],
  [withIntent({ input: { required: true } }), "input.required must be an array"],
  [withIntent({ widgets: [{ type: "map" }] }), "widgets[0].type must be one of"],
  [withIntent({ widgets: [{ type: "list", source: "items" }] }), "widgets[0].source must match"],
  [withIntent({ widgets: [{ type: "form", action: "wallet.send" }] }), "must be one of this dApp's intents"],
])("the manifest %j is refused: %s", (manifest, words) => {
  expect(() => checkManifest(manifest)).toThrow(
    expect.objectContaining({ code: "invalid_manifest", message: expect.stringContaining(words) }),
  );
});

test.each([
  [{ source: "export function run() {}\nlet = = 1" }, /does not compile: SyntaxError: .* at index\.js:2/],
  [{ source: "import 'node:fs'; export function run() {}" }, /could not load module 'node:fs'/],
  [{ source: "export default function run() {}" }, /must export a function named run/],
  [{ source: "module.exports = { run() {} };" }, /is CommonJS/],
  [{ source: "exports.run = () => 1;" }, /is CommonJS/],
  [{ source: "const fs = require('fs'); export function run() {}" }, /is CommonJS/],
  [{ source: "const { KEY } = process.env; export function run() {}" }, /as it loads: .*process is not defined/],
  [{ source: "for (;;); export function run() {}" }, /as it loads: This run's work/],
  [{ source: "await new Promise(() => {}); export function run() {}" }, /as it loads: .*nothing can settle/],
  [{ source: "export const started = Date.now();" }, /must export a function named run/],
  [{ manifest: withIntent({ input: { pattern: "(" } }) }, /has a schema that does not compile/],
])("%j could never run, and is refused", async (change, words) => {
  await expect(checkDApp({ ...tally, ...change }, nodePlatform)).rejects.toMatchObject({
    code: "invalid_dapp",
    message: expect.stringMatching(words),
  });
});

test("a top level that fails only at some times is not refused", async () => {
  const dapp = { ...tally, source: `if (Date.now() < 1) throw 1;\n${tally.source}` };
  expect(await checkDApp(dapp, nodePlatform)).toEqual(dapp);
});

test("limits above the defaults let a heavy top level load, and those below refuse nothing", async () => {
  const dapp = { ...tally, source: `new Uint8Array(40e6);\n${tally.source}` };
  await expect(checkDApp(dapp, nodePlatform)).rejects.toThrow(/fails as it loads: This run's memory/);
  expect(await checkDApp(dapp, nodePlatform, () => ({ memory: 64 << 20 }))).toEqual(dapp);
  expect(await checkDApp(tally, nodePlatform, () => ({ fuel: 10 }))).toEqual(tally);
});
