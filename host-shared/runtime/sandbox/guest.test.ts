import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { INVOCATION, probe } from "../../../tests/support/sandbox-rig.ts";
import { strictJson } from "../../base/strict-json.ts";

const manual = readFileSync("docs/dapps.md", "utf8");
const blockAfter = (words: string) =>
  manual
    .split(words)[1]!
    .split("```")[1]!
    .replace(/^\w*\n/, "");

const network = { capabilities: ["network.request", "storage.read", "storage.write"] };
const REFUSAL = { code: "approval_required", data: { id: "a1" } };
const refused = `ctx.network.request({ refuse: ${JSON.stringify(REFUSAL)} })`;

describe("the world inside", () => {
  test("has just the globals that the manual lists", async () => {
    const { result } = await probe("return Reflect.ownKeys(globalThis).map(String)");
    expect(result.sort()).toEqual(blockAfter("The globals are").trim().split(/\s+/).sort());
  });

  test("stands still at the run's time, in UTC", async () => {
    const { result } = await probe(
      "await ctx.storage.read('a'); return [Date.now(), new Date().getHours(), +new Date(2020, 6, 1)]",
    );
    expect(result).toEqual([INVOCATION.time, 22, Date.UTC(2020, 6, 1)]);
  });

  test.each([INVOCATION.seed, "0".repeat(32), "f".repeat(32)])(
    "has the manual's Math.random on seed %s",
    async (seed) => {
      const random = new Function(`${blockAfter("`Math.random` is")}; return createRandom`)()(seed);
      const { result } = await probe("return Array.from({ length: 50 }, Math.random)", { seed });
      expect(result).toEqual(Array.from({ length: 50 }, random));
      expect(new Set(result).size).toBe(50);
    },
  );

  test("has one bit pattern for NaN, however it is made", async () => {
    const { result } = await probe(
      `
      const zero = +payload, odd = new Float64Array(new BigUint64Array([0xfff8000000000123n]).buffer)[0];
      const nans = [zero / zero, -(zero / zero), Math.sqrt(zero - 1), Infinity - 1 / zero, Math.log(-1), odd, Math.fround(odd)];
      const patterns = (Floats, Bits) => [...new Set(new Bits(Floats.from(nans).buffer))].map((bits) => bits.toString(16));
      return [patterns(Float64Array, BigUint64Array), patterns(Float32Array, Uint32Array)]`,
      { payload: "0" },
    );
    expect(result).toEqual([["7ff8000000000000"], ["7fc00000"]]);
  });

  test("has no modules to import", async () => {
    expect((await probe("await import('node:fs')")).error.data.message).toContain("could not load module");
  });
});

describe("ctx", () => {
  test.each([
    [[], {}],
    [["storage.read", "probe.gate"], { storage: ["read", "list"] }],
    [["storage.write", "storage.list"], { storage: ["write", "delete", "list"] }],
    [["web", "network.request"], { web: ["open", "observe", "act"], network: ["request"] }],
    [["web.open", "evidence.search", "service.mail"], { web: ["open"], evidence: ["search"], call: [] }],
    [["identity"], { identity: ["actor", "dappId", "publicKey"] }],
  ])("for %j has only %j", async (capabilities, parts) => {
    const body = "return Object.fromEntries(Object.entries(ctx).map(([name, part]) => [name, Object.keys(part)]))";
    expect((await probe(body, { capabilities })).result).toEqual(parts);
  });

  test("makes its calls in order, awaited or not", async () => {
    const { calls, result } = await probe(
      `ctx.storage.delete("a"); ctx.storage.list("p", { after: "q", limit: 2 }); ctx.evidence.search({ query: "q" });
       ctx.call('ma"il', [1]).then((answer) => ctx.storage.write("late", answer));`,
      { capabilities: ["storage.read", "storage.write", "evidence", "service.mail"] },
    );
    expect(result).toBe(null);
    expect(calls).toEqual([
      { call: "storage.delete", request: { key: "a" } },
      { call: "storage.list", request: { prefix: "p", after: "q", limit: 2 } },
      { call: "evidence.search", request: { query: "q" } },
      { call: 'service.ma"il', request: [1] },
      { call: "storage.write", request: { key: "late", value: [1] } },
    ]);
  });

  test("makes no further call once the run has failed", async () => {
    const { calls, error } = await probe(`await Promise.all([${refused}, ctx.network.request({})])`, network);
    expect([calls.length, error]).toEqual([1, REFUSAL]);
  });

  test("reads deeply frozen values, and undefined for an absent key", async () => {
    const { result } = await probe(`
      const [value, items] = [await ctx.storage.read("a"), await ctx.storage.list()];
      return [...[value, value.n, items[0].value.n, items].map(Object.isFrozen), typeof await ctx.storage.read("absent")]`);
    expect(result).toEqual([true, true, true, false, "undefined"]);
  });
});

describe("a value going out", () => {
  test.each([
    "{ a: [1, { b: undefined }] }",
    "{ a: NaN }",
    "[-Infinity]",
    "[1, , 2]",
    "{ a() {} }",
    "{ toJSON: () => 1 }",
    "{ a: new Date(0) }",
    "new Map()",
    "{ a: 1n }",
    "{ a: Symbol() }",
    "{ a: new (class Point {})() }",
    "((a) => (a.a = a))({})",
  ])("%s is refused as the host refuses it", async (text) => {
    const hostsError = (root: string) => {
      try {
        strictJson({ [root]: new Function(`return ${text}`)() });
      } catch (error: any) {
        return {
          code: error.code,
          data: { ...error.data, path: expect.stringContaining(error.data.path.slice(0, 99)) },
        };
      }
    };
    expect((await probe(`return ${text}`)).error).toEqual(hostsError("result"));
    expect(await probe(`ctx.storage.write("k", ${text})`)).toMatchObject({
      error: hostsError("request.value"),
      calls: [],
    });
  });

  test("that is JSON comes back as it went in", () =>
    fc.assert(
      fc.asyncProperty(fc.json({ stringUnit: "binary" }), async (payload) => {
        expect(JSON.stringify((await probe("return payload", { payload })).result)).toBe(
          JSON.stringify(JSON.parse(payload)),
        );
      }),
    ));
});

describe("an error", () => {
  test("comes with the dApp's own frames and what it printed", async () => {
    const ending = await probe("console.log('at', { a: 1 }, new Error('e')); [1].map(inner)", {
      top: "function inner() { null.x }",
    });
    expect(ending.error).toEqual({
      code: "dapp_error",
      data: { message: "TypeError: cannot read property 'x' of null" },
    });
    expect(ending.stack).toMatch(/^ +at inner \(index\.js:1:\d+\)\n +at run \(index\.js:2:\d+\)$/);
    expect(ending.console).toEqual(['at {"a":1} e']);
  });

  test.each([
    ["'text'", "dapp_error", { message: "text" }],
    ["undefined", "dapp_error", { message: "undefined" }],
    ["new Error('\\ud800')", "dapp_error", { message: "\ufffd" }],
    ["new Error('x'.repeat(1e5))", "dapp_error", { message: `${"x".repeat(2000)}…` }],
    ["{ get message() { throw 1; } }", "dapp_error", { message: "It threw a value that cannot be read" }],
    ["{ code: 'a b', message: 'm' }", "dapp_error", { message: "m" }],
    ["{ code: 'sold_out', message: 'm', data: { left: 0 } }", "probe.sold_out", { message: "m", left: 0 }],
    ["{ code: 'probe.sold_out', message: 'm' }", "probe.sold_out", { message: "m" }],
    ["{ code: 'aborted', message: 'm' }", "probe.aborted", { message: "m" }],
    [
      "{ code: 'x', message: 'm', data: { a: NaN } }",
      "invalid_json",
      { path: "error.data.a", problem: "type", type: "NaN" },
    ],
  ])("throw %s is recorded as %s", async (thrown, code, data) => {
    expect((await probe(`throw ${thrown}`)).error).toEqual({ code, data });
  });

  test("from ctx can be caught and read", async () => {
    const { result } = await probe(
      `return ${refused}.catch((e) => [e instanceof Error, e.code, e.data, e.message])`,
      network,
    );
    expect(result).toEqual([true, REFUSAL.code, REFUSAL.data, 'approval_required: {"id":"a1"}']);
  });

  test("from a service points at the call", async () => {
    expect((await probe(`\n\nawait ${refused}`, network)).stack).toMatch(/^ +at run \(index\.js:4:\d+\)$/);
  });

  test("from ctx escapes as it came, and a copy is the dApp's own", async () => {
    const rethrow = async (what: string) =>
      (await probe(`await ${refused}.catch((e) => { throw ${what}; })`, network)).error;
    expect(await rethrow("(e.code = 'aborted', e.data.id = 'other', e)")).toEqual(REFUSAL);
    expect((await rethrow("Object.create(e)")).code).toBe("probe.approval_required");
  });

  test("that nothing handles fails the run, and one that is handled late does not", async () => {
    expect((await probe(`[1].forEach(async () => { await ${refused}; })`, network)).error).toEqual(REFUSAL);
    const late = `const p = ${refused}; await ctx.storage.read("a"); return p.catch(() => 1)`;
    expect((await probe(late, network)).result).toBe(1);
  });

  test("in a job fails the run", async () => {
    expect((await probe("queueMicrotask(() => { throw new Error('job'); })")).error.data.message).toBe("job");
  });
});

test("console output is bounded", async () => {
  for (const line of ["''", "'x'.repeat(1e4)"]) {
    const printed = (await probe(`for (let i = 0; i < 1000; i++) console.log(${line})`)).console;
    expect(printed.join("\n").length).toBeLessThan(20_000);
    expect(printed.at(-1)).toBe("… further output is left out");
  }
});

test("nothing that a dApp does to built-ins changes its calls, checks or ending", async () => {
  // Leaves only what `await` itself needs.
  const top = `{
    const { ownKeys, defineProperty, getPrototypeOf } = Reflect, trap = () => { throw "trapped"; };
    const globals = ownKeys(globalThis).map((name) => globalThis[name]).filter((value) => Object(value) === value);
    const targets = [getPrototypeOf([].values()), ...globals.flatMap((value) => [value, value.prototype ?? {}])];
    const places = targets.flatMap((target) => ownKeys(target).map((name) => [target, name]));
    for (const name of ["toJSON", "error", "result", "value", "get", "next", "message", "0", "path", "probe.run"]) places.push([Object.prototype, name]);
    const kept = Promise.prototype, poison = { __proto__: null, get: trap, set: trap };
    for (let i = 0; i < places.length; i++) if (places[i][0] !== kept) defineProperty(places[i][0], places[i][1], poison);
  }`;
  const output = {
    properties: {
      list: { uniqueItems: true, items: { enum: [{ n: [1] }, "é"] } },
      text: { pattern: "^a", maxLength: 2 },
    },
  };
  const setup = { ...network, intent: { input: { type: "object" }, output } };
  for (const body of [
    "await ctx.storage.write('k', { a: ['\"'] }); return { list: [await ctx.storage.read('a'), 'é'], text: 'a😀' }",
    "return { list: [typeof (await ctx.storage.read('absent')), await ctx.storage.list()] }",
    "return { text: 'b' }",
    "return { a: [undefined] }",
    `${refused}`,
  ]) {
    const { stack: _, ...plain } = await probe(body, setup);
    expect(await probe(body, { ...setup, top })).toMatchObject(plain);
  }
});

test("a stack trace gives a dApp none of the prelude's functions", async () => {
  const top = "Error.prepareStackTrace = (_, sites) => sites;";
  expect((await probe("return typeof new Error().stack", { top })).result).toBe("string");
});

describe("a schema", () => {
  test.each<[object, unknown, unknown, string]>([
    [{ type: "integer" }, 1, "1", "payload must be a whole number"],
    [{ type: ["number", "null"] }, null, [], "payload must be a whole number or null"],
    [{ enum: ["a", { x: 1, y: [] }] }, { y: [], x: 1 }, { x: 1, y: {} }, 'payload must be one of "a", {"x":1,"y":[]}'],
    [{ const: 0 }, 0, false, "payload must be 0"],
    [{ minimum: 1, maximum: 2 }, "no number", 3, "payload must be at most 2"],
    [{ exclusiveMinimum: 1, exclusiveMaximum: 3 }, 2, 1, "payload must be more than 1"],
    [{ multipleOf: 5 }, -10, 7, "payload must be a multiple of 5"],
    [{ minLength: 2 }, "ab", "😀", "payload must have at least 2 characters"],
    [{ maxLength: 1 }, "😀", "ab", "payload must have at most 1 character"],
    [{ pattern: "^\\p{L}+$" }, "é", "1", "payload must match ^\\p{L}+$"],
    [{ minItems: 1, maxItems: 1 }, [1], [], "payload must have at least 1 item"],
    [{ uniqueItems: true }, [1, "1"], [[1], [1]], "payload[1] repeats an earlier item"],
    [{ required: ["toString"] }, { toString: 1 }, {}, "payload.toString is required"],
    [{ properties: { a: { items: false } } }, { a: [] }, { a: [1] }, "payload.a[0] is not allowed"],
    [{ properties: { a: {} }, additionalProperties: false }, {}, { b: 1 }, "payload.b is not a known field (known: a)"],
    [{ additionalProperties: { type: "string" } }, { b: "" }, { b: 1 }, "payload.b must be a string"],
    [{ allOf: [{ minimum: 1 }, { maximum: 1 }] }, 1, 0, "payload must be at least 1"],
    [{ anyOf: [{ const: 1 }, { const: 2 }] }, 2, 3, "payload must fit one of its schema's choices"],
    [{ oneOf: [{ minimum: 1 }, { minimum: 2 }] }, 1, 2, "payload must fit just one of its schema's choices"],
    [{ not: { const: 1 } }, 2, 1, "payload fits what its schema rules out"],
  ])("%j takes %j and refuses %j", async (input: any, good, bad, words) => {
    const given = (value: unknown) => probe("return 1", { intent: { input }, payload: JSON.stringify(value) });
    expect((await given(good)).result).toBe(1);
    const { code, data } = (await given(bad)).error;
    expect([code, `${data.path} ${data.problem}`]).toEqual(["invalid_input", words]);
  });

  test("is enforced on the result", async () => {
    const { error } = await probe("return {}", { intent: { output: { required: ["total"] } } });
    expect(error).toEqual({ code: "invalid_output", data: { path: "result.total", problem: "is required" } });
  });

  test("is metered", async () => {
    const setup = { intent: { input: { pattern: "^(a+)+$" } }, limits: { fuel: 1e6 }, payload: `"${"a".repeat(60)}b"` };
    expect((await probe("", setup)).error.code).toBe("limit_exceeded");
  });
});
