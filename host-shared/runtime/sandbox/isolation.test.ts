import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { builtFile, nodePlatform } from "../../../host-node/ports/system/platform.ts";
import { INVOCATION, probe, programOf, recordingHost } from "../../../tests/support/sandbox-rig.ts";
import { encodeJson } from "../../base/values/json.ts";
import type { Program, Serve } from "./contract.ts";
import { ImageCache } from "./image-cache.ts";
import { loadSandbox, SANDBOX_VERSION } from "./index.ts";
import { DEFAULT_LIMITS, limitsOf, MAX_LIMITS } from "./limits.ts";
import { Machine } from "./machine.ts";
import { Run } from "./run.ts";

const limits = { fuel: 1_500_000, memory: 2 << 20 };

/** Each ends in that limit. */
const HOGS: [string, string][] = [
  ["for (;;) try { for (;;); } catch {} finally { continue; }", "work"],
  ["for (;;) await 0", "work"],
  ["for (;;) await ctx.storage.read('a')", "work"],
  ["/(a+)+$/.test('a'.repeat(60) + 'b')", "work"],
  ["Array(2 ** 32 - 1).join('')", "work"],
  ["for (let n = 3n; ; ) n *= n", "work"],
  ["const a = new Uint8Array(1e6); for (;;) a.fill(1)", "work"],
  ["const f = () => { try { f(); } catch { f(); } }; f()", "call depth"],
  ["let p = {}; for (let i = 0; i < 2000; i++) p = new Proxy(p, {}); p.x", "call depth"],
  ["JSON.parse('['.repeat(5000))", "call depth"],
  ["const f = Function('f', 'var ' + Array.from({ length: 200 }, (_, n) => 'v' + n) + '; f(f)'); f(f)", "stack"],
  ["const a = []; for (;;) try { a.push(new Uint8Array(1e5).fill(7)); } catch {}", "memory"],
  ["for (let s = 'x'; ; ) s += s", "memory"],
  ["await 0; for (let s = 'x'; ; ) s += s", "memory"],
  ["'x'.repeat(2 ** 31)", "memory"],
];

const VANDALS = [
  "globalThis.left = (globalThis.left ?? 0) + 1; Object.prototype.left = 1; Array.prototype.push = null; return left",
  "return [typeof left, Math.random(), new Uint8Array(1e6).indexOf(7), await ctx.storage.read('a')]",
  "ctx.storage.write('a', 1); Promise.reject(Symbol.for('left')); throw new Error('early')",
  "await new Promise(() => {})",
];

const PROGRAMS = [...HOGS.map(([body]) => body), ...VANDALS].map((body) => programOf(body, { limits }));

/** A machine of its own, whose runs give all that it holds afterwards. */
async function bench() {
  const shared = { machine: await Machine.create(await nodePlatform.wasm("sandbox")), images: new ImageCache() };
  return async (program: Program, serve: Serve = recordingHost().serve) => {
    const run = new Run(shared, program, INVOCATION);
    const state = (ending: unknown) => ({ ending, fuel: shared.machine.fuel, heap: hash("sha1", shared.machine.heap) });
    const ending = run.execute(serve);
    return ending instanceof Promise ? ending.then(state) : state(ending);
  };
}

describe("limits", () => {
  test.each(HOGS)("%s ends at the limit on %s, and the next run works", async (body, what) => {
    expect((await probe(body, { limits })).error).toMatchObject({
      code: "limit_exceeded",
      data: { what: `This run's ${what}` },
    });
    expect((await probe("return 1", { limits })).result).toBe(1);
  });

  test.each(["for (;;);", "for (let s = 'x'; ; ) s += s;"])("hold for a top level that does %s", async (top) => {
    expect((await probe("", { top, limits })).error.code).toBe("limit_exceeded");
  });

  test("allow 900 nested calls", async () => {
    expect((await probe("const f = (n) => n && 1 + f(n - 1); return f(900)")).result).toBe(900);
  });

  test("allow 20,000 writes by default", async () => {
    const { calls, error } = await probe(
      "for (let i = 0; i < 20000; i++) await ctx.storage.write('key/' + i, { i, name: 'n' + i })",
    );
    expect([calls.length, error]).toEqual([20_000, undefined]);
  });

  test("charge for lists that make the kernel work and give the dApp nothing to parse", async () => {
    const sandbox = await loadSandbox(nodePlatform);
    let refused = 0;
    await sandbox.run(programOf("for (;;) await ctx.storage.list().catch(() => {})"), INVOCATION, () => {
      refused++;
      return encodeJson({ error: { code: "limit_exceeded", data: {} } });
    });
    expect(refused).toBe(32);
    const { calls } = await probe(
      "for (let i = 0; i < 5000; i++) await ctx.storage.delete('' + i); for (;;) await ctx.storage.list()",
    );
    expect(calls.length).toBeLessThan(6000);
  });

  test("from an export are bounded, whatever they say", () => {
    expect(limitsOf({ fuel: 2 ** 53, memory: 2 ** 40 })).toEqual(MAX_LIMITS);
    for (const given of [null, { fuel: "9", memory: -1 }]) expect(limitsOf(given as never)).toEqual(DEFAULT_LIMITS);
  });

  test.each(["await new Promise(() => {})", "return { then() {} }"])("%s is reported as stalled", async (body) => {
    expect((await probe(body)).error.code).toBe("dapp_stalled");
  });
});

describe("a run's ending, fuel and every byte of its heap", () => {
  test("are the same after any other program as in a new machine", async () => {
    const alone = await Promise.all(PROGRAMS.map(async (program) => (await bench())(program)));
    const run = await bench();
    for (const before of PROGRAMS) {
      for (const [index, program] of PROGRAMS.entries()) {
        await run(before);
        expect(await run(program), `${program.source} after ${before.source}`).toEqual(alone[index]);
      }
    }
  });

  test("are the same when it is suspended at each call, with other runs in between", async () => {
    const program = programOf(`
      const kept = [];
      queueMicrotask(() => console.log("job"));
      for (let i = 0; i < ${PROGRAMS.length}; i++) {
        ctx.storage.write("w", i).then(() => console.log("written", i));
        kept.push(await ctx.storage.read("r"), new Uint8Array(50000).fill(i), Math.random());
      }
      return kept.length`);
    const [direct, run, host] = [recordingHost(), await bench(), recordingHost()];
    const expected = await (await bench())(program, direct.serve);
    const interrupted: Serve = (call) => {
      run(PROGRAMS[host.calls.length % PROGRAMS.length]!);
      return host.serve(call);
    };
    expect(await run(program, interrupted)).toEqual(expected);
    expect(host.calls).toEqual(direct.calls);
    expect(await run(program, async (call) => interrupted(call))).toEqual(expected);
    expect(await run(program, async (call) => host.serve(call))).toEqual(expected);
  });
});

test("a top level sees its own run's time and seed, and nothing of an earlier run", async () => {
  const [top, body] = ["const at = Date.now(), luck = Math.random();", "return [at, luck]"];
  const first = await probe(body, { top, time: 5 });
  const second = await probe(body, { top, time: 6, seed: "f".repeat(32) });
  expect([first.result[0], second.result[0]]).toEqual([5, 6]);
  expect(first.result[1]).toBe((await probe("return Math.random()")).result);
  expect(second.result[1]).not.toBe(first.result[1]);

  const counting = { top: "let runs = 0; console.log('loaded');" };
  for (const _ of [1, 2])
    expect(await probe("return ++runs", counting)).toMatchObject({ result: 1, console: ["loaded"] });
});

test("two thousand suspended runs resume in any order, and block no other", async () => {
  const sandbox = await loadSandbox(nodePlatform);
  const program = programOf("return [payload, await ctx.storage.read('a')]");
  const answers: (() => void)[] = [];
  const endings = Array.from({ length: 2000 }, (_, n) =>
    sandbox.run(program, { ...INVOCATION, payload: `${n}` }, () => {
      return new Promise((resolve) => answers.push(() => resolve(encodeJson({ result: { value: `v${n}` } }))));
    }),
  );
  expect(sandbox.run(programOf("return 1"), INVOCATION, recordingHost().serve)).toEqual({ result: "1", console: [] });
  for (const answer of answers.reverse()) answer();
  expect(await Promise.all(endings)).toEqual(endings.map((_, n) => ({ result: `[${n},"v${n}"]`, console: [] })));
});

test("an error in the host is passed on, and the next run works", async () => {
  const sandbox = await loadSandbox(nodePlatform);
  const program = programOf("try { await ctx.storage.read('a'); } catch {}");
  await expect(sandbox.run(program, INVOCATION, () => Promise.reject(new Error("disk")))).rejects.toThrow("disk");
  expect(() => sandbox.run(program, INVOCATION, () => JSON.parse("{"))).toThrow(SyntaxError);
  expect((await probe("return 1")).result).toBe(1);
});

test("the image cache drops what has not been used once it is full", () => {
  const cache = new ImageCache();
  const image = { heap: new Uint8Array(1 << 20), fuel: 0n, console: [] };
  const keys = Array.from({ length: 300 }, (_, n) => `${n}`);
  for (const key of keys) cache.add(key, image);
  expect(keys.filter((key) => cache.get(key))).toHaveLength(64);
  expect(cache.get("299")).toBe(image);
});

test("the version names this binary, these limits and this cost of a run", async () => {
  const { fuel } = await (await bench())(programOf("await ctx.storage.write('a', await ctx.storage.read('a'))"));
  // If this fails, old steps may no longer replay as they ran: give SANDBOX_VERSION a new value, then update the rest.
  expect({
    SANDBOX_VERSION,
    binary: hash("sha256", readFileSync(builtFile("sandbox.wasm"))),
    DEFAULT_LIMITS,
    MAX_LIMITS,
    fuel,
  }).toMatchInlineSnapshot(`
    {
      "DEFAULT_LIMITS": {
        "fuel": 64000000,
        "memory": 33554432,
      },
      "MAX_LIMITS": {
        "fuel": 1000000000,
        "memory": 268435456,
      },
      "SANDBOX_VERSION": "qjs1",
      "binary": "48630453c80d68a2baf3b85baa04f0a127707b7014189a623868c783ab227e7f",
      "fuel": 63980648n,
    }
  `);
});
