/** Bodies of `run` that go on until a limit ends them, each keeping the host busy in another way. */
export const RUNAWAYS: Record<string, string> = {
  loop: "for (;;);",
  arithmetic: "for (let x = 1; ; ) x = (x * 31 + Math.sin(x)) % 1e9",
  promises: "for (;;) await 0",
  regex: "/(a+)+$/.test('a'.repeat(60) + 'b')",
  objects: "for (;;) ({ a: [1, 2], b: { c: 'x' + Math.random() } })",
  exceptions: "for (;;) try { null.x } catch {}",
  "big integers": "const n = 7n ** 20000n; for (;;) (n * n) / (n + 1n)",
  copies: "const a = new Uint8Array(12e6), b = new Uint8Array(12e6); for (;;) a.set(b)",
  "scattered memory": `const a = new Uint32Array(6e6); for (let i = 0; ; ) a[(i = (i * 7 + 1000003) % 6e6)]++`,
  compiling: "for (;;) eval('(function (a) { return a + 1 })')",
  reads: "for (;;) await ctx.storage.read('a')",
  "large reads": "await ctx.storage.write('a', 'x'.repeat(1e6)); for (;;) await ctx.storage.read('a')",
  "refused writes": "const v = 'x'.repeat(1e6); for (;;) await ctx.storage.write('a', v).catch(() => {})",
  "lists over deleted keys":
    "for (let i = 0; i < 5000; i++) await ctx.storage.delete('k'.repeat(400) + i); for (;;) await ctx.storage.list()",
  "writes, then a result": "for (let i = 0; i < 15000; i++) await ctx.storage.write('' + i, i); for (;;);",
  printing: "for (;;) console.log('x')",
  "memory, between calls": "const a = new Uint8Array(25e6).fill(1); for (;;) await ctx.storage.read('a')",
};
