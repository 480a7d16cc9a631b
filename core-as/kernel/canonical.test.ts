import { sha256 } from "@noble/hashes/sha2.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import { toHex } from "../../host-shared/base/values/hex.ts";
import { fromUtf8, utf8 } from "../../host-shared/base/values/json.ts";
import { instantiateComponent, unwrap } from "../../host-shared/runtime/kernel/component.ts";

const { canonical } = await instantiateComponent(nodePlatform);
const canonicalize = (text: string | Uint8Array) =>
  fromUtf8(unwrap(() => canonical.canonicalize(typeof text === "string" ? utf8(text) : text)));

function refusalOf(text: string | Uint8Array) {
  try {
    return canonicalize(text);
  } catch (error: any) {
    expect(error.code).toBe("invalid_json");
    return error.data;
  }
}

/** RFC 8785 as its appendix gives it for JavaScript. */
function model(value: any): string {
  if (Array.isArray(value)) return `[${value.map(model).join()}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${model(value[key])}`).join()}}`;
}

const awkward = fc.constantFrom(...'ab"\\/\n\u0000\u001f\u007fé\ud7ff\ue000\uffff😀\ufeff', "__proto__", "10", "2");
const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: awkward, maxLength: 20 }));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    fc.constantFrom(null, true, false),
    fc.maxSafeInteger(),
    text,
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(text, tie("value"), { maxKeys: 6 }),
  ),
}));
const escapeAll = (json: string) =>
  json.replace(/[^\0-\x7e]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0").toUpperCase()}`);

describe("canonical JSON", () => {
  test("agrees with a model, however the text is spaced and escaped", () => {
    fc.assert(
      fc.property(value, (given) => {
        expect(canonicalize(JSON.stringify(given))).toBe(model(given));
        expect(canonicalize(escapeAll(JSON.stringify(given, null, "\t")))).toBe(model(given));
      }),
      { numRuns: 1000 },
    );
  });

  test("accepts only what JSON.parse accepts, and gives the same value", () => {
    const token = fc.constantFrom(...'{}[]:,"\\ -+.eE0019au', "true", "null", '"a"', '"\\u0041"', "\n");
    fc.assert(
      fc.property(fc.string({ unit: token, maxLength: 8 }), (given) => {
        const outcome = refusalOf(given);
        if (typeof outcome === "string") expect(outcome).toBe(model(JSON.parse(given)));
        else if (outcome.problem === "syntax") expect(() => JSON.parse(given)).toThrow();
      }),
      { numRuns: 5000 },
    );
  });

  test.each([
    ["56.0", "56"],
    ["-0", "0"],
    ["1e3", "1000"],
    ["1200e-2", "12"],
    ["0.5E+1", "5"],
    ["0e999999999999", "0"],
    ["-9007199254740991", "-9007199254740991"],
  ])("reads %s as the integer %s", (given, expected) => expect(canonicalize(given)).toBe(expected));

  test.each([
    ['{"a":[0,{"b":1.5}]}', "a[1].b", "float"],
    ["1.0000000000000000001", "", "float"],
    ["1e-400", "", "float"],
    ["[9007199254740992]", "[0]", "range"],
    ["1e400", "", "range"],
    ['{"x":{"a":1,"b":2,"\\u0061":3}}', "x.a", "duplicate"],
    ['{"a":1,"a":1}', "a", "duplicate"],
    ['{"a":"\\ud800"}', "a", "surrogate"],
    ['"\\udc00\\ud800"', "", "surrogate"],
    ["NaN", "", "syntax"],
    ["[1,]", "[1]", "syntax"],
    ["", "", "syntax"],
  ])("refuses %s, naming the path", (given, path, problem) =>
    expect(refusalOf(given)).toMatchObject({ path, problem }),
  );

  test.each([[[0xc0, 0x80]], [[0xed, 0xa0, 0x80]], [[0xf4, 0x90, 0x80, 0x80]], [[0xe2, 0x82]]])(
    "refuses the ill-formed UTF-8 %j",
    (bytes) => expect(refusalOf(Uint8Array.of(0x22, ...bytes, 0x22)).problem).toBe("encoding"),
  );

  test("nests 100 deep and no deeper", () => {
    const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
    expect(canonicalize(nested(100))).toBe(nested(100));
    expect(refusalOf(nested(101)).problem).toBe("depth");
    expect(refusalOf(nested(1_000_000)).problem).toBe("depth");
  });
});

test("SHA-256 agrees with another implementation at every length around a block", () => {
  for (let length = 0; length < 300; length++) {
    const bytes = Uint8Array.from({ length }, (_, i) => i * 131 + length);
    expect(canonical.sha256(bytes)).toBe(toHex(sha256(bytes)));
  }
});
