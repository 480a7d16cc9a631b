import { failure } from "../../host-shared/errors/failure.ts";

/** Becomes a vault's one writer among an origin's tabs and workers. The browser lets go when its holder ends. */
export function holdLock(name: string): Promise<{ release(): Promise<void> }> {
  return new Promise((resolve, reject) => {
    const released: Promise<void> = navigator.locks
      .request(name, { ifAvailable: true }, async (lock) => {
        if (!lock) throw failure("vault_busy", { vault: name, retryable: true });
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
