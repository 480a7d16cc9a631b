import type { PrivateStore } from "../../host-shared/ports.ts";

const STORED_AS = "notices";

/**
 * Keeps what opening the vault set right until an operator has heard it, since an agent's daemon may come and go first.
 * Resolves to the function that hands it over, once.
 */
export async function holdNotices(store: PrivateStore, fresh: string[]): Promise<() => string[]> {
  const held: string[] = [...JSON.parse((await store.get(STORED_AS)) ?? "[]"), ...fresh];
  // A full disk must not keep the daemon from starting. They are still told while it runs.
  if (fresh.length > 0) await store.set(STORED_AS, JSON.stringify(held)).catch(console.error);
  return () => {
    if (held.length > 0) store.set(STORED_AS, undefined).catch(console.error);
    return held.splice(0);
  };
}
