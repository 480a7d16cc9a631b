import type { PrivateStore } from "../../../host-shared/base/ports.ts";

const STORED_AS = "notices";

/**
 * Keeps what the vault set right until an operator has heard it, since an agent's daemon may come and go first.
 * Resolves to the function that hands it over, once. `fresh` grows when the vault resumes after a full disk.
 */
export async function holdNotices(store: PrivateStore, fresh: string[]): Promise<() => string[]> {
  const held: string[] = [...JSON.parse((await store.get(STORED_AS)) ?? "[]"), ...fresh];
  let counted = fresh.length;
  // A full disk must not keep the daemon from starting. They are still told while it runs.
  if (fresh.length > 0) await store.set(STORED_AS, JSON.stringify(held)).catch(console.error);
  return () => {
    if (held.length > 0) store.set(STORED_AS, undefined).catch(console.error);
    const later = fresh.slice(counted);
    counted = fresh.length;
    return [...held.splice(0), ...later];
  };
}
