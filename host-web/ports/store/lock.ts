import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";

/** Becomes a vault's one writer among an origin's tabs and workers. The browser lets go when its holder ends. */
export function holdLock(name: string): Promise<{ release(): Promise<void> }> {
  return new Promise((resolve, reject) => {
    const released: Promise<void> = navigator.locks
      .request(name, { ifAvailable: true }, async (lock) => {
        if (!lock) throw busy(name);
        await new Promise<void>((letGo) => {
          resolve({
            release() {
              letGo();
              return released;
            },
          });
        });
      })
      .then(() => {}, reject);
  });
}

function busy(vault: string): CounterfoilError {
  const message = `Another tab or worker holds ${vault}. Close it there.`;
  return new CounterfoilError("vault_busy", message, { data: { vault }, retryable: true });
}
