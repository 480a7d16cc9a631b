import { type Attributes, context, isSpanContextValid, type Span, SpanStatusCode, trace } from "@opentelemetry/api";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { Receipt } from "../../../host-shared/base/values/entry.ts";
import type { Tracer } from "../../../host-shared/runtime/pipeline/tracer.ts";

/** Spans for the embedder's global OpenTelemetry provider. They hold names, numbers and codes, and never a message. */
export const openTelemetry: Tracer = {
  step: (task) => inSpan("counterfoil.step", {}, task, (span, { receipt }) => describe(span, receipt)),
  effect: (action, task) => inSpan("counterfoil.effect", { "counterfoil.action": action }, task),
};

function inSpan<Value>(
  name: string,
  attributes: Attributes,
  task: () => Promise<Value>,
  succeeded?: (span: Span, value: Value) => void,
): Promise<Value> {
  // Not kept: a tracer that this bundled copy of the API gave before the provider was registered would stay idle.
  const span = trace.getTracer("counterfoil").startSpan(name, { attributes });
  if (!isSpanContextValid(span.spanContext())) return task();
  return context.with(trace.setSpan(context.active(), span), async () => {
    try {
      const value = await task();
      succeeded?.(span, value);
      return value;
    } catch (error) {
      failed(span, error);
      throw error;
    } finally {
      span.end();
    }
  });
}

function describe(span: Span, { intent, dappId, publicKey, sequence }: Receipt): void {
  span.setAttributes({
    "counterfoil.action": intent,
    "counterfoil.dapp": dappId ?? undefined,
    "counterfoil.vault": publicKey,
    "counterfoil.sequence": sequence,
  });
}

function failed(span: Span, error: unknown): void {
  const { code, receipt } = error instanceof CounterfoilError ? error : { code: "internal_error", receipt: undefined };
  if (receipt) describe(span, receipt);
  // A dApp makes up its own codes, and could put a payload in one.
  const isDApps = receipt?.dappId && code.startsWith(`${receipt.dappId}.`);
  span.setAttribute("error.type", isDApps ? "dapp_error" : code).setStatus({ code: SpanStatusCode.ERROR });
}
