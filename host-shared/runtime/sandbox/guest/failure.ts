import { faultBehind } from "./errors.ts";
import { clip, exec, isArray, slice, stringify, toText } from "./intrinsics.ts";
import { serialize } from "./json.ts";

const MAX_MESSAGE = 2000;
const MAX_STACK = 4000;
const CODE = /^[A-Za-z][\w.-]{0,127}$/;
/** QuickJS refuses these sizes before it asks for any memory, so the cap never sees them. */
const TOO_LARGE =
  /^(Internal|Range)Error: (out of memory|string too long|invalid (string|array buffer) length|BigInt is too large)/;

type Thrown = { code?: unknown; data?: unknown; message?: unknown; name?: unknown; stack?: unknown };

/** The JSON `{error, stack}` for whatever a dApp threw. */
export function describeFailure(thrown: unknown, dappId: string, memory: number): string {
  let fault: string;
  try {
    fault = faultBehind(thrown) ?? ownFault(thrown, dappId, memory);
  } catch (second) {
    fault = faultBehind(second) ?? '{"code":"dapp_error","data":{"message":"It threw a value that cannot be read"}}';
  }
  return `{"error":${fault},"stack":${stringify(stackOf(thrown))}}`;
}

export function stackOf(thrown: unknown): string {
  try {
    const { stack } = thrown as Thrown;
    return typeof stack === "string" ? clip(stack, MAX_STACK) : "";
  } catch {
    return "";
  }
}

/** A dApp's own code is put under its id. No runtime code has a dot, so none can be posed as, in any release. */
function ownFault(thrown: unknown, dappId: string, memory: number): string {
  const words = wordsOf(thrown);
  if (exec(TOO_LARGE, words)) {
    return `{"code":"limit_exceeded","data":{"what":"This run's memory","limit":${memory},"unit":"bytes"}}`;
  }
  const message = `"message":${stringify(clip(words, MAX_MESSAGE))}`;
  const { code, data } = (thrown ?? "") as Thrown;
  if (typeof code !== "string" || !exec(CODE, code)) return `{"code":"dapp_error","data":{${message}}}`;

  const prefix = `${dappId}.`;
  const qualified = slice(code, 0, prefix.length) === prefix ? code : prefix + code;
  const hasData = typeof data === "object" && data !== null && !isArray(data);
  const members = hasData ? slice(serialize(data, "error.data"), 1, -1) : "";
  return `{"code":${stringify(qualified)},"data":{${members}${members && ","}${message}}}`;
}

export function wordsOf(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return toText(thrown);
  const { name, message } = thrown as Thrown;
  if (typeof message !== "string") return toText(stringify(thrown));
  return typeof name === "string" && name !== "Error" ? `${name}: ${message}` : message;
}
