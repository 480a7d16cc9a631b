import { type Method, method } from "./calls.ts";
import { create, defineProperty, freeze, hasOwn, NativeProxy, stringify, toText } from "./intrinsics.ts";
import { serialize } from "./json.ts";
import { STORAGE } from "./storage.ts";

/** The calls that a capability covers, where that is more than its own name. */
const COVERED: Record<string, string[]> = {
  "storage.read": ["storage.read", "storage.list"],
  "storage.write": ["storage.write", "storage.delete"],
  web: ["web.open", "web.observe", "web.act"],
};
/** Services whose calls are the host's to name. */
const OPEN_SERVICES = ["evidence", "model"];
const PARTS = ["storage", "network", "web", ...OPEN_SERVICES];

function frameEffect(name: string, request: unknown = {}): string {
  return `{"call":${stringify(name)},"request":${serialize(request, "request")}}`;
}

const effect = (name: string): Method => method((request) => frameEffect(name, request));

function wholeService(service: string): object {
  const handler = create(null) as ProxyHandler<object>;
  // Without `then`, awaiting the service itself would be taken for a call.
  handler.get = (_, name) => (typeof name === "string" && name !== "then" ? effect(`${service}.${name}`) : undefined);
  return new NativeProxy(freeze({}), handler);
}

/** Builds `ctx` from what a manifest declares. This runs before the dApp has loaded. The kernel checks each call. */
export function createContext(capabilities: string[], identity: () => unknown): object {
  const ctx: Record<string, object> = {};
  for (const name of capabilities.flatMap((name) => (hasOwn(COVERED, name) ? (COVERED[name] as string[]) : name))) {
    const [part = "", ...rest] = name.split(".");
    if (PARTS.includes(part) && rest.length > 0) {
      ctx[part] = freeze({ ...ctx[part], [rest.join(".")]: STORAGE[name] ?? effect(name) });
    }
  }
  for (const service of OPEN_SERVICES) if (capabilities.includes(service)) ctx[service] = wholeService(service);
  if (capabilities.some((name) => name.startsWith("service."))) {
    ctx.call = method((name, request) => frameEffect(`service.${toText(name)}`, request));
  }
  if (capabilities.includes("identity")) defineProperty(ctx, "identity", { get: identity, enumerable: true });
  return freeze(ctx);
}
