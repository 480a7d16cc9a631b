import { call } from "./calls.ts";
import { create, defineProperty, freeze, hasOwn, NativeProxy, stringify, toText } from "./intrinsics.ts";
import { deepFreeze, serialize } from "./json.ts";

type Method = (...args: never[]) => Promise<unknown>;
type Range = { after?: unknown; limit?: unknown };

/** The calls that a capability covers, where that is more than its own name. */
const COVERED: Record<string, string[]> = {
  "storage.read": ["storage.read", "storage.list"],
  "storage.write": ["storage.write", "storage.delete"],
  web: ["web.open", "web.observe", "web.act"],
};
/** Services whose calls are the host's to name. */
const OPEN_SERVICES = ["evidence", "model"];
const PARTS = ["storage", "network", "web", ...OPEN_SERVICES];

const keyed = (name: string, key: unknown): string =>
  `{"call":"storage.${name}","request":{"key":${typeof key === "string" ? stringify(key) : "null"}`;
const optional = (name: string, value: unknown): string =>
  value === undefined ? "" : `,"${name}":${serialize(value, `request.${name}`)}`;
const nothing = (): undefined => undefined;
const storedValue = (found: { value?: unknown }): unknown =>
  hasOwn(found, "value") ? deepFreeze(found.value) : undefined;

function storedItems(items: unknown[]): unknown[] {
  for (let index = 0; index < items.length; index++) deepFreeze(items[index]);
  return items;
}

const STORAGE: Record<string, Method> = {
  "storage.read": (key: unknown) => call(() => `${keyed("read", key)}}}`, storedValue),
  "storage.write": (key: unknown, value: unknown) =>
    call(() => `${keyed("write", key)},"value":${serialize(value, "request.value")}}}`, nothing),
  "storage.delete": (key: unknown) => call(() => `${keyed("delete", key)}}}`, nothing),
  "storage.list": (prefix: unknown = "", range: Range = create(null)) =>
    call(() => {
      const bounds = optional("after", range.after) + optional("limit", range.limit);
      return `{"call":"storage.list","request":{"prefix":${serialize(prefix, "request.prefix")}${bounds}}}`;
    }, storedItems),
};

function effect(name: string): (request?: unknown) => Promise<unknown> {
  return (request = {}) => call(() => `{"call":${stringify(name)},"request":${serialize(request, "request")}}`);
}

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
    ctx.call = (name: unknown, request: unknown) => effect(`service.${toText(name)}`)(request);
  }
  if (capabilities.includes("identity")) defineProperty(ctx, "identity", { get: identity, enumerable: true });
  return freeze(ctx);
}
