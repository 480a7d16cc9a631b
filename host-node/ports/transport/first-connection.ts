import { isIP, type Socket } from "node:net";

/** RFC 8305's delay between attempts. */
const HEAD_START_MS = 250;

/**
 * Resolves to the first connection that any address accepts. Node's own selection ends each attempt as it starts the
 * next, so it never reaches a distant host. Here the earlier ones go on. An `attempt` must fail once its socket closes.
 */
export function firstConnection(
  addresses: string[],
  dial: (address: string) => Socket,
  attempt: (socket: Socket) => Promise<unknown>,
): Promise<Socket> {
  const waiting = alternating(addresses);
  const pending = new Set<Socket>();
  let timer: NodeJS.Timeout | undefined;
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      clearTimeout(timer);
      waiting.length = 0;
      for (const socket of pending) socket.destroy(new Error("Another attempt decided"));
    };
    const start = async (): Promise<void> => {
      clearTimeout(timer);
      let socket: Socket | undefined;
      try {
        socket = dial(waiting.shift() as string);
        pending.add(socket);
        if (waiting.length > 0) timer = setTimeout(start, HEAD_START_MS);
        await attempt(socket);
        pending.delete(socket);
        resolve(socket);
        stop();
      } catch (error) {
        if (socket) pending.delete(socket);
        const isOutOfTime = (error as NodeJS.ErrnoException).code === "ETIMEDOUT";
        if (!isOutOfTime && waiting.length > 0) return start();
        if (!isOutOfTime && pending.size > 0) return;
        reject(error);
        stop();
      }
    };
    void start();
  });
}

/** The families take turns, starting with that of the first address. */
function alternating(addresses: string[]): string[] {
  const family = isIP(addresses[0] ?? "");
  const others = addresses.filter((address) => isIP(address) !== family);
  const first = addresses.filter((address) => isIP(address) === family);
  return [...first.flatMap((address) => [address, ...others.splice(0, 1)]), ...others];
}
