// Against the built package, whose copy of the API is not the one that registers the provider.

import { readdirSync, readFileSync } from "node:fs";
import { context, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { openVault } from "counterfoil";
import { afterAll, beforeEach, expect, test } from "vitest";
import { memoryStore } from "./support/memory-store.ts";
import { plugin } from "./support/plugin.ts";

const vault = await openVault({
  store: memoryStore(),
  services: {
    work({ fail, name }) {
      trace.getTracer("test").startSpan(`query ${name}`).end();
      if (fail === "service") throw new Error("hunter2");
      return "hunter2";
    },
  },
});
afterAll(() => vault.close());
const BODY = `const answer = await ctx.call("work", payload);
  if (payload.fail) throw Object.assign(new Error(answer), { code: answer });
  return answer;`;
await vault.install(plugin(BODY, ["service.work"]), { grant: true });

// After the vault's first steps, as with an SDK that starts late.
const exporter = new InMemorySpanExporter();
trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
beforeEach(() => exporter.reset());

function ancestry(name: string): string[] {
  const spans = exporter.getFinishedSpans();
  const line = spans.filter((span) => span.name === name);
  for (const { parentSpanContext } of line)
    line.push(...spans.filter((span) => span.spanContext().spanId === parentSpanContext?.spanId));
  return line.map((span) => span.name);
}

test("each of many queued callers is the ancestor of its own service's spans", async () => {
  const names = Array.from({ length: 100 }, (_, n) => `${n}`);
  const request = (name: string) =>
    trace
      .getTracer("test")
      .startActiveSpan(name, (span) => vault.run("plugin.run", { name }).finally(() => span.end()));
  await Promise.all(names.map(request));
  for (const name of names)
    expect(ancestry(`query ${name}`)).toEqual([`query ${name}`, "counterfoil.effect", "counterfoil.step", name]);
});

test("spans name the step and its error's code, and hold no payload, result or message", async () => {
  const { receipt } = await vault.run("plugin.run", { secret: "hunter2" }, { actor: "hunter2" });
  for (const fail of ["service", "dapp"]) await expect(vault.run("plugin.run", { fail })).rejects.toThrow();
  await expect(vault.run("hunter2")).rejects.toThrow();

  const spans = exporter.getFinishedSpans();
  const [first, ...failed] = spans.filter(({ name }) => name === "counterfoil.step");
  expect(first!.attributes).toEqual({
    "counterfoil.action": "plugin.run",
    "counterfoil.dapp": "plugin",
    "counterfoil.vault": vault.publicKey,
    "counterfoil.sequence": receipt.sequence,
  });
  expect(failed.map(({ status, attributes }) => [status.code, attributes["error.type"]])).toEqual(
    ["service_failed", "dapp_error", "unknown_action"].map((code) => [SpanStatusCode.ERROR, code]),
  );
  const told = spans.map(({ name, attributes, events, status }) => [name, attributes, events, status]);
  expect(JSON.stringify(told)).not.toContain("hunter2");
});

test("the browser's build has no OpenTelemetry", () => {
  const scripts = readdirSync("dist/web", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".js"));
  expect(scripts).toContain("index.js");
  expect(scripts.filter((path) => /opentelemetry/i.test(readFileSync(`dist/web/${path}`, "utf8")))).toEqual([]);
});
